package start

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/source"
)

const maxAttempts = 20

// SplitAgents reads --agent. Without that flag there is one name, the empty one.
func SplitAgents(flag string) ([]string, error) {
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

// attempt is one agent's try at an issue.
type attempt struct {
	agent string
	*attempts
}

// attempts is what the attempts at one issue share.
type attempts struct {
	issueKey string
	// commit is where the first one began.
	commit string
}

// Attempts gives one issue for each agent, or the issue itself for a single agent. It
// passes over the branches that removed attempts have left, since a new one begins at the base.
func Attempts(ctx context.Context, p *project.Project, issue Issue, agents []string) []Issue {
	if len(agents) == 1 {
		return []Issue{issue}
	}
	shared := &attempts{issueKey: issue.Key}
	numbered := map[string]int{}
	var all []Issue
	for len(all) < len(agents) {
		agent := agents[len(all)]
		numbered[agent]++
		suffix := key.AttemptSuffix(agent, numbered[agent])
		next := Issue{Key: issue.Key + suffix, branch: issue.branchIn(p) + suffix, prompt: issue.prompt, attempt: &attempt{agent, shared}}
		if hasBranch, _ := p.Repo.HasRef(ctx, git.Heads+next.branch); !hasBranch || isBegun(p, next.Key) {
			all = append(all, next)
		}
	}
	return all
}

// isBegun reports whether the key has a folder, or a start that is still to be finished.
func isBegun(p *project.Project, key string) bool {
	return paths.Exists(p.DirFor(key)) || paths.Exists(p.StartJournal(key).Path)
}

// shareCommit follows the fetch. It keeps a base that moves meanwhile from parting the attempts.
func (a *attempt) shareCommit(src *source.Source) {
	if a == nil {
		return
	}
	src.AttemptAt = a.issueKey
	if src.NewBranch && src.Track == (git.Upstream{}) {
		a.commit = cmp.Or(a.commit, src.Commit)
		src.Commit = a.commit
		src.BaseCommit = a.commit
	}
}
