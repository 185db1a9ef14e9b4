package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/diff"
	"github.com/iterative-works/iw/internal/work/group"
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
	repo := addRepoFlag(cmd, "show only the repository")
	cmd.RunE = a.inProjectOfKeyBeforeDash(func(ctx context.Context, p *project.Project, args []string) error {
		own, forGit := splitAtDash(cmd, args)
		if stat {
			forGit = append([]string{"--stat"}, forGit...)
		}
		issue, err := p.FindPresent(ctx, optional(own))
		if err != nil {
			return err
		}
		whole, err := a.groupOf(ctx, p, issue, *repo)
		if err != nil {
			return err
		}
		if whole != nil {
			return a.diffGroup(ctx, whole, forGit)
		}
		report, err := a.diff(ctx, p, a.caller(), issue, forGit)
		if err := a.emit(report, err); err != nil {
			return err
		}
		return exitCode(report.ExitCode)
	})
	return cmd
}

// diffReport has the patch under --json.
type diffReport struct {
	diff.Result
	Patch string `json:"patch"`
}

func (a *app) diff(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, forGit []string) (*diffReport, error) {
	var patch strings.Builder
	req := diff.Request{Args: forGit, Stdout: a.ui.Out, Stderr: a.ui.Err}
	if a.ui.JSON {
		req.Stdout = &patch
	}
	result, err := diff.Diff(ctx, p, caller, issue, req)
	if err != nil {
		return nil, err
	}
	return &diffReport{result, patch.String()}, nil
}

// diffGroup exits with the highest of git's codes.
func (a *app) diffGroup(ctx context.Context, whole *group.Issue, forGit []string) error {
	var highest int
	results := group.Each(ctx, whole, func(part project.Part, caller *op.Caller) (*diffReport, error) {
		if len(whole.Parts) > 1 {
			a.ui.Say("Repository %s, in %s", part.Name, part.Checkout.Dir)
		}
		report, err := a.diff(ctx, part.Project, caller, part.Checkout, forGit)
		if err == nil {
			highest = max(highest, report.ExitCode)
		}
		return report, err
	})
	if err := a.finishGroup(results, results.Errors(), nil); err != nil {
		return err
	}
	return exitCode(highest)
}
