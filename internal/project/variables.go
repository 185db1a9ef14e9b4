package project

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/iterative-works/iw/internal/tcpports"
	"github.com/iterative-works/iw/port"
)

// Variables is what hooks, agents and panes get, as NAME=value. It reserves any
// configured port that the checkout lacks. The workspace may be nil.
func (p *Project) Variables(ctx context.Context, c *Checkout, workspace *port.Workspace) ([]string, error) {
	workspaceName := c.Ref.Name
	if workspace != nil {
		workspaceName = workspace.Name
	}
	vars := []string{
		"IW_KEY=" + c.Key,
		"IW_PROJECT=" + p.Name(),
		"IW_BRANCH=" + c.Branch,
		"IW_WORKTREE=" + c.Dir,
		"IW_MAIN=" + p.Repo.Root(),
		"IW_WORKSPACE=" + workspaceName,
	}
	vars = append(vars, issueVariables(p, c)...)
	reserved, err := tcpports.Reserve(ctx, c.Admin, p.Config.Ports, nil)
	for _, name := range slices.Sorted(maps.Keys(reserved)) {
		vars = append(vars, tcpports.Variable(name)+"="+strconv.Itoa(reserved[name]))
	}
	return vars, err
}

// Environment is the Variables of the named checkout, or of the current one.
// It takes no key's lock, since an .envrc calls it while iw start holds that.
func (p *Project) Environment(ctx context.Context, name string) ([]string, error) {
	if name == "" && p.Repo.Here == p.Repo.Main {
		name = p.Repo.Main
	}
	c, err := p.FindPresent(ctx, name)
	if err != nil {
		return nil, err
	}
	return p.Variables(ctx, c, nil)
}
