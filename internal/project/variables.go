package project

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/tcpports"
	"github.com/iterative-works/iw/port"
)

// Variables is what hooks, agents and panes get, as NAME=value. It reserves any
// configured port that the checkout lacks. The workspace may be nil.
func (p *Project) Variables(ctx context.Context, c *Checkout, workspace *port.Workspace) ([]string, error) {
	lead, isMember := p.LeadOf(ctx, c)
	if !isMember {
		lead = Match{Project: p, Checkout: c}
	}
	workspaceName := lead.Checkout.Ref.Name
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
	if lead.Checkout.Leads() {
		vars = append(vars, groupVariables(ctx, lead, c)...)
	}
	ports, err := p.portVariables(ctx, c, "")
	return append(vars, ports...), err
}

func (p *Project) portVariables(ctx context.Context, c *Checkout, prefix string) (vars []string, err error) {
	reserved, err := tcpports.Reserve(ctx, c.Admin, p.Config.Ports, nil)
	for _, name := range slices.Sorted(maps.Keys(reserved)) {
		vars = append(vars, tcpports.Variable(prefix+name)+"="+strconv.Itoa(reserved[name]))
	}
	return vars, err
}

// groupVariables have the folder of each part of the issue, and the ports of those beside own.
func groupVariables(ctx context.Context, lead Match, own *Checkout) (vars []string) {
	for _, part := range lead.Project.Parts(ctx, lead.Checkout) {
		if part.Err != nil {
			continue
		}
		vars = append(vars, RepoVariable(part.Name)+"="+part.Checkout.Dir)
		if part.Checkout.Admin != own.Admin {
			ports, _ := part.Project.portVariables(ctx, part.Checkout, variableName(part.Name)+"_") // its own hooks tell of a failure
			vars = append(vars, ports...)
		}
	}
	return vars
}

// RepoVariable has the folder of an issue's worktree in the named repository.
func RepoVariable(name string) string { return "IW_REPO_" + variableName(name) }

// variableName has only what a shell allows in one. The name of a lead may be any folder's.
func variableName(name string) string {
	return strings.Map(func(r rune) rune {
		if ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9') {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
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
