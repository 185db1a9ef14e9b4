package start

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/source"
)

const maxAttempts = 20

// agentsOf splits --agent. Without that flag there is one name, the empty one.
func agentsOf(flag string) ([]string, error) {
	if !strings.Contains(flag, ",") {
		return []string{flag}, nil
	}
	names := strings.Split(flag, ",")
	for n, name := range names {
		names[n] = strings.TrimSpace(name)
	}
	switch {
	case slices.Contains(names, ""):
		return nil, fault.New(fault.Usage, "--agent has an empty name").WithHint("Write them as in --agent claude,codex")
	case len(names) > maxAttempts:
		return nil, fault.New(fault.Usage, "--agent has %d names, and the limit is %d", len(names), maxAttempts).WithHint("Start fewer attempts")
	}
	return names, nil
}

// attempts is what the attempts at one issue share.
type attempts struct {
	// numbered is the last number that each agent's attempts were given.
	numbered map[string]int
	// commit is where the first one began.
	commit string
}

// targetFor is the next attempt of an agent at the issue. It passes over the
// branches that removed attempts have left, since a new one begins at the base.
func (a *attempts) targetFor(ctx context.Context, p *project.Project, issue target, agent string) target {
	for {
		a.numbered[agent]++
		suffix := key.AttemptSuffix(agent, a.numbered[agent])
		t := target{key: issue.key + suffix, branch: issue.branch + suffix, attemptAt: issue.key}
		t.dir = p.DirFor(t.key)
		hasBranch, _ := p.Repo.HasRef(ctx, git.Heads+t.branch)
		if !hasBranch || paths.Exists(t.dir) || paths.Exists(p.StartJournal(t.key).Path) {
			return t
		}
	}
}

// planSameCommit follows the fetch. It keeps a base that moves meanwhile from parting the attempts.
func (a *attempts) planSameCommit(src *source.Source) plan.Plan {
	if a == nil || !src.NewBranch || src.Track != (git.Upstream{}) {
		return nil
	}
	var steps plan.Plan
	steps.AddLines(func(context.Context) error {
		if a.commit == "" {
			a.commit = src.Commit
		}
		src.Commit = a.commit
		src.BaseCommit = a.commit
		return nil
	})
	return steps
}
