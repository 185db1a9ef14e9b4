package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/diff"
)

func diffCommand(a *app) *cobra.Command {
	var stat bool
	cmd := &cobra.Command{
		Use:   "diff [KEY] [-- ARGS...]",
		Short: "Show all that an issue has changed since its base",
		Long: `Shows committed and uncommitted changes and new files as one diff, through git's own pager
and settings. ARGS are options and paths for git diff. Without KEY it takes the current worktree.`,
		Example: `  iw diff SHOP-12
  iw diff --stat
  iw diff SHOP-12 -- --word-diff src/`,
		Args: func(cmd *cobra.Command, args []string) error {
			own, _ := splitAtDash(cmd, args)
			if len(own) > 1 {
				return errors.New("diff takes one key; put git's options and paths after --")
			}
			return keysOrHere(cmd, own)
		},
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "show only the files, and how much of each has changed")
	cmd.RunE = a.inProjectOfKeyBeforeDash(func(ctx context.Context, p *project.Project, args []string) error {
		own, forGit := splitAtDash(cmd, args)
		if stat {
			forGit = append([]string{"--stat"}, forGit...)
		}
		issue, err := p.FindPresent(ctx, optional(own))
		if err != nil {
			return err
		}
		var patch strings.Builder
		req := diff.Request{Args: forGit, Stdout: a.ui.Out, Stderr: a.ui.Err}
		if a.ui.JSON {
			req.Stdout = &patch
		}
		result, err := diff.Diff(ctx, p, a.caller(), issue, req)
		report := struct {
			diff.Result
			Patch string `json:"patch"`
		}{result, patch.String()}
		if err := a.emit(report, err); err != nil {
			return err
		}
		return exitCode(result.ExitCode)
	})
	return cmd
}
