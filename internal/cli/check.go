package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/wording"
	"github.com/iterative-works/iw/internal/work/check"
)

func checkCommand(a *app) *cobra.Command {
	var repo *string
	cmd := &cobra.Command{
		Use:   "check [KEY]",
		Short: "Run hooks.check on an issue's commit",
		Long: `Runs the project's hooks.check in the worktree, as 'iw merge' and 'iw pr create' do first. The
result must hold for the commit, so it refuses a worktree with uncommitted files. With --json the
result has the output. Without KEY it takes the current worktree.`,
		Example: `  iw check SHOP-12
  iw check --json | jq -r .output`,
		Args: keyOrHere,
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			issue, err := p.FindPresent(ctx, optional(args))
			if err != nil {
				return err
			}
			whole, err := a.groupOf(ctx, p, issue, *repo)
			if err != nil {
				return err
			}
			if whole != nil {
				results, err := whole.Check(ctx)
				wording.EachResult(a.words(), results, wording.Console.Checked)
				return a.finishGroup(results, results.Errors(), err)
			}
			result, err := check.Check(ctx, p, a.caller(), issue)
			if err != nil && !fault.Is(err, check.CodeFailed) {
				return err
			}
			a.words().Checked(result)
			report := struct {
				check.Result
				Error *fault.Error `json:"error,omitempty"`
			}{result, fault.From(err)}
			if err := a.emit(report, nil); err != nil {
				return err
			}
			return failureOf(report.Error)
		}),
	}
	repo = addRepoFlag(cmd, "check only the repository")
	return cmd
}
