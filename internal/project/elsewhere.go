package project

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

const codeAmbiguousKey fault.Code = "key_ambiguous"

// Match is a checkout together with its project.
type Match struct {
	Project  *Project
	Checkout *Checkout
}

// Owner finds the project that has the named issue: that of dir, or else another that iw has seen. Only
// for another does it also give the checkout. If none has the issue, it gives the project of dir, whose
// Find then reports the error. dir need not be in a repository.
func Owner(ctx context.Context, dir string, connect Connect, name string) (Match, error) {
	home, err := Load(ctx, dir, connect)
	if err != nil && !fault.Is(err, git.CodeNoRepo) {
		return Match{}, err
	}
	if home != nil && hasName(ctx, home, name) {
		return Match{Project: home}, nil
	}
	found := findElsewhere(ctx, home, dir, connect, name)
	switch len(found) {
	case 0:
		if other := ownerOfAttempts(ctx, home, connect, name); other != nil {
			return Match{Project: other}, nil
		}
		return Match{Project: home}, err
	case 1:
		return found[0], nil
	}
	return Match{}, fault.New(codeAmbiguousKey, "%s is an issue of several repositories", found[0].Checkout.Key).
		WithHint("Choose one with %s", directoryFlags(found))
}

// hasName looks at the usual folder first, which spares it reading every worktree.
func hasName(ctx context.Context, p *Project, name string) bool {
	if parsed, err := p.ParseKey(name); err == nil && !GoesOnAfter(parsed, name) && paths.Exists(p.DirFor(parsed)) {
		return true
	}
	c, err := findOwn(ctx, p, name)
	return c != nil || err != nil || len(attemptsAt(ctx, p, name)) > 0
}

// ownerOfAttempts is the one known repository that has attempts at the named issue, or nil.
func ownerOfAttempts(ctx context.Context, home *Project, connect Connect, name string) *Project {
	if home != nil { // a number keeps the prefix that it has at home
		name = cmp.Or(KeyMeant(ctx, home, name), name)
	}
	projects, _ := Known(ctx, connect)
	projects = slices.DeleteFunc(projects, func(p *Project) bool { return len(attemptsAt(ctx, p, name)) == 0 })
	if len(projects) != 1 {
		return nil
	}
	return projects[0]
}

// findElsewhere looks in every known repository but home, which may be nil. It matches only a key, a
// branch that starts with a key, or a path. A bare number gets the team prefix of home.
func findElsewhere(ctx context.Context, home *Project, dir string, connect Connect, name string) []Match {
	if name == "" {
		return nil
	}
	projects, _ := Known(ctx, connect)
	var found []Match
	for _, p := range projects {
		if home != nil && p.Repo.Common == home.Repo.Common {
			continue
		}
		parsed := KeyMeant(ctx, cmp.Or(home, p), name)
		all, _ := p.Checkouts(ctx)
		all = slices.DeleteFunc(all, func(c *Checkout) bool { return c.Missing })
		c := cmp.Or(withKey(all, name), atPath(all, dir, name), withKey(all, parsed), withNameInAnyCase(all, name))
		if named := OnBranchOf(all, parsed); c == nil && parsed != "" && len(named) == 1 {
			c = named[0]
		}
		if c == nil {
			continue
		}
		if _, isMember := p.LeadOf(ctx, c); !isMember { // its lead stands for it
			found = append(found, Match{p, c})
		}
	}
	return found
}

// nameOtherRepositories adds to a failed search of p where else the name is found.
func nameOtherRepositories(ctx context.Context, p *Project, name string, notFound error) error {
	if fault.Is(notFound, git.CodeBrokenLink) { // the name is that of a folder of p's own
		return notFound
	}
	found := findElsewhere(ctx, p, p.Dir, p.Connect(), name)
	if len(found) == 0 {
		return notFound
	}
	var names []string
	for _, m := range found {
		names = append(names, m.Project.Name())
	}
	return elsewhereError{fault.New(CodeNotFound, "Worktree not found in %s: %s is an issue of %s", p.Name(), found[0].Checkout.Key, strings.Join(names, " and ")).
		WithHint("To act on it there, add %s", directoryFlags(found))}
}

type elsewhereError struct{ error }

func (e elsewhereError) Unwrap() error { return e.error }

// IsElsewhere reports whether Find has failed because the issue is another repository's.
func IsElsewhere(err error) bool { return errors.As(err, new(elsewhereError)) }

func directoryFlags(found []Match) string {
	flags := make([]string, len(found))
	for n, m := range found {
		flags[n] = "-C " + run.Quote(m.Project.Repo.Root())
	}
	return strings.Join(flags, " or ")
}
