package work

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/port"
)

// variablesIn is Variables with the name that the open workspace really has.
func (p *Project) variablesIn(ctx context.Context, issue *Issue, workspace port.Workspace) ([]string, error) {
	named := *issue
	named.Ref.Name = workspace.Name
	return p.Variables(ctx, &named)
}

// Variables is what hooks, agents and panes get, as NAME=value. It reserves any
// configured port that the issue lacks.
func (p *Project) Variables(ctx context.Context, issue *Issue) ([]string, error) {
	vars := []string{
		"IW_KEY=" + issue.Key,
		"IW_PROJECT=" + p.Name,
		"IW_BRANCH=" + issue.Branch,
		"IW_WORKTREE=" + issue.Dir,
		"IW_MAIN=" + p.Repo.Root(),
		"IW_WORKSPACE=" + issue.Ref.Name,
	}
	reserved, err := ports.Reserve(ctx, issue.Admin, p.Config.Ports, nil)
	for _, name := range slices.Sorted(maps.Keys(reserved)) {
		vars = append(vars, ports.Variable(name)+"="+strconv.Itoa(reserved[name]))
	}
	return vars, err
}

// Environment is the Variables of the named issue, or of the current checkout.
// It takes no key's lock, since an .envrc calls it while iw start holds that.
func Environment(ctx context.Context, p *Project, name string) ([]string, error) {
	if name == "" && p.Repo.Here == p.Repo.Main {
		name = p.Repo.Main
	}
	issue, err := p.FindPresent(ctx, name)
	if err != nil {
		return nil, err
	}
	return p.Variables(ctx, issue)
}
