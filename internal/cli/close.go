package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/remove"
)

func closeCommand(a *app) *cobra.Command {
	var opts remove.CloseOptions
	cmd := &cobra.Command{
		Use:   "close [KEY...]",
		Short: "Close an issue's workspace, and keep its worktree",
		Long: `Closes the workspace and ends what runs in it. It asks first if an agent is busy there.
'iw open KEY' brings the workspace back, and 'iw open --all' leaves it closed.`,
		Example: `  iw close SHOP-12
  iw close SHOP-12 SHOP-13 --yes
  iw close --leave`,
		Args: keysOrHere,
	}
	leaving := addLeaveFlag(cmd)
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		surviveClosedPipe()
		opts.Leave = leaving.option()
		names := orHere(args)
		reports := make([]project.Report, len(names))
		for _, n := range ownLast(ctx, p, names) {
			owner, name := a.whole(ctx, p, names[n])
			find := func(name string) (*project.Checkout, error) { return owner.Find(ctx, name) }
			closeIssue := func(c *project.Checkout) (project.Report, error) {
				return remove.Close(ctx, owner, a.caller(), c, opts)
			}
			reports[n] = eachIssue(owner, []string{name}, find, closeIssue)[0]
		}
		return a.finish(reports, a.depart(ctx, p, leaving))
	})
	cmd.Flags().BoolVarP(&opts.Yes, "yes", "y", false, "close it even if an agent is busy")
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	return cmd
}

// ownLast gives the indexes of names with the caller's own workspace last, since closing that may end iw.
func ownLast(ctx context.Context, p *project.Project, names []string) []int {
	if len(names) == 1 {
		return []int{0}
	}
	var snapshot project.Snapshot
	checkouts := make([]*project.Checkout, len(names))
	for n, name := range names {
		if c, err := p.Find(ctx, name); err == nil {
			checkouts[n] = c
			snapshot.Add(p, c)
		}
	}
	snapshot.Ask(ctx)
	var others, own []int
	for n, c := range checkouts {
		if c != nil && snapshot.Locate(p, c).Current() != nil {
			own = append(own, n)
		} else {
			others = append(others, n)
		}
	}
	return slices.Concat(others, own)
}
