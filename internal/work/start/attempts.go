package start

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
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
	attemptsJournal
	// interrupted is set if an earlier command began these same attempts, and did not finish.
	interrupted bool
}

// attemptsJournal exists from before the first attempt is made until the last is complete.
type attemptsJournal struct {
	Keys []string `json:"keys"`
	// GivenBase is --base. Base and Commit are what the first attempt started from.
	GivenBase string `json:"givenBase,omitempty"`
	Base      string `json:"base,omitempty"`
	Commit    string `json:"commit"`
}

func (a *attempts) journal(p *project.Project) store.File[attemptsJournal] {
	return store.File[attemptsJournal]{Path: filepath.Join(p.Repo.StateDir(), "attempts", a.issueKey+".json"), Version: 1}
}

// Attempts gives one issue for each agent, or the issue itself for a single agent. It
// passes over the branches that removed attempts have left, since a new one begins at the base.
func Attempts(ctx context.Context, p *project.Project, issue Issue, agents []string, opts Options) []Issue {
	if len(agents) == 1 {
		return []Issue{issue}
	}
	shared := &attempts{issueKey: issue.Key, attemptsJournal: attemptsJournal{GivenBase: opts.Base}}
	numbered := map[string]int{}
	var all []Issue
	for len(all) < len(agents) {
		agent := agents[len(all)]
		numbered[agent]++
		suffix := key.AttemptSuffix(agent, numbered[agent])
		next := Issue{Key: issue.Key + suffix, branch: issue.branchIn(p) + suffix, keyFromTitle: issue.keyFromTitle, prompt: issue.prompt, attempt: &attempt{agent, shared}}
		if hasBranch, _ := p.Repo.HasRef(ctx, git.Heads+next.branch); !hasBranch || isBegun(p, next.Key) {
			all = append(all, next)
			shared.Keys = append(shared.Keys, next.Key)
		}
	}
	earlier, _, _ := shared.journal(p).Read() // without it, the attempts that exist are refused
	isSame := slices.Equal(earlier.Keys, shared.Keys) && earlier.GivenBase == opts.Base
	if isSame && slices.ContainsFunc(shared.Keys, func(key string) bool { return isBegun(p, key) }) {
		shared.attemptsJournal = earlier
		shared.interrupted = true
	}
	return all
}

// isBegun reports whether the key has a folder, or a start that is still to be finished.
func isBegun(p *project.Project, key string) bool {
	return paths.Exists(p.DirFor(key)) || paths.Exists(p.StartJournal(key).Path)
}

// planSameCommit follows the fetch. It has an attempt's new branch start where the first
// one did, however the base has moved since. The plan keeps that commit for a rerun.
func (s *starter) planSameCommit(src *source.Source) plan.Plan {
	a := s.issue.attempt
	if a == nil {
		return nil
	}
	src.AttemptAt = a.issueKey
	if !src.NewBranch || src.Track != (git.Upstream{}) {
		return nil
	}
	if a.Commit == "" {
		a.Base = src.Base
		a.Commit = src.Commit
	}
	src.Base = a.Base
	src.Commit = a.Commit
	src.BaseCommit = a.Commit
	return plan.Plan{{Do: func(context.Context) error { return a.journal(s.project).Write(a.attemptsJournal) }}}
}

// closeAttemptsJournal removes the journal after the last attempt, if every one is complete.
func (s *starter) closeAttemptsJournal() error {
	a := s.issue.attempt
	if a == nil || s.issue.Key != a.Keys[len(a.Keys)-1] {
		return nil
	}
	for _, key := range a.Keys {
		if !paths.Exists(s.project.DirFor(key)) || paths.Exists(s.project.StartJournal(key).Path) {
			return nil
		}
	}
	return a.journal(s.project).Remove()
}
