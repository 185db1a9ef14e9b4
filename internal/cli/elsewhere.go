package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
)

// inProjectOfKey is inProject for a command whose first argument, if it has any, is a key. It runs in
// whichever known repository has that issue, and for a member in the lead's. Commands that destroy
// something must not use it.
func (a *app) inProjectOfKey(do operation) func(*cobra.Command, []string) error {
	return a.inOwnerOfKey(a.onWhole(do))
}

// inOwnerOfKey is inProjectOfKey for a command that is about one worktree, even if that is a member.
func (a *app) inOwnerOfKey(do operation) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return a.inProject(do)(cmd, args)
		}
		p, name, err := a.projectOfKey(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return a.runIn(cmd, p, append([]string{name}, args[1:]...), do)
	}
}

// inProjectOfKeyBeforeDash is inProjectOfKey for a command that passes on what follows a --.
func (a *app) inProjectOfKeyBeforeDash(do operation) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if cmd.ArgsLenAtDash() == 0 {
			return a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
				p, _ = a.whole(ctx, p, "")
				return do(ctx, p, args)
			})(cmd, args)
		}
		return a.inProjectOfKey(do)(cmd, args)
	}
}

// projectOfKey gives the project that has the named issue, and a name that finds the issue in that project.
func (a *app) projectOfKey(ctx context.Context, name string) (*project.Project, string, error) {
	dir, err := a.workDir()
	if err != nil {
		return nil, "", err
	}
	found, err := project.Owner(ctx, dir, a.connector(ctx), name)
	p := found.Project
	if found.Checkout == nil {
		return p, name, err
	}
	a.ui.Note("%s is an issue of %s, in %s", found.Checkout.Key, p.Name(), p.Repo.Root())
	return p, found.Checkout.ExactName(), nil
}
