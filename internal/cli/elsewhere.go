package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/talk"
)

// inProjectOfKey is inProject for a command that destroys nothing, and whose first
// argument, if it has any, is a key. It runs in the repository that has the key.
func (a *app) inProjectOfKey(do operation) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return a.inProject(do)(cmd, args)
		}
		p, name, err := a.projectOfKey(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return runIn(cmd, p, append([]string{name}, args[1:]...), do)
	}
}

// inProjectOfKeyBeforeDash is inProjectOfKey for a command that passes on what follows a --.
func (a *app) inProjectOfKeyBeforeDash(do operation) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if cmd.ArgsLenAtDash() == 0 {
			return a.inProject(do)(cmd, args)
		}
		return a.inProjectOfKey(do)(cmd, args)
	}
}

// groupByProject sorts keys under the repositories that have them.
func (a *app) groupByProject(ctx context.Context, keys []string) ([]talk.Group, error) {
	var groups []talk.Group
	for position, key := range keys {
		p, name, err := a.projectOfKey(ctx, key)
		if err != nil {
			return nil, err
		}
		n := slices.IndexFunc(groups, func(g talk.Group) bool { return g.Project.Repo.Common == p.Repo.Common })
		if n < 0 {
			n = len(groups)
			groups = append(groups, talk.Group{Project: p})
		}
		groups[n].Names = append(groups[n].Names, name)
		groups[n].Positions = append(groups[n].Positions, position)
	}
	return groups, nil
}

// projectOfKey is the project to look for name in, and what to call it there.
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
