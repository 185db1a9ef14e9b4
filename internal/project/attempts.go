package project

import (
	"cmp"
	"context"
	"slices"
)

// IssueKey is the key that the tracker knows: the checkout's own, unless it is an attempt.
func (c *Checkout) IssueKey() string { return cmp.Or(c.Record.AttemptAt, c.Key) }

// OtherAttempts are those at the same issue as c, if c is an attempt.
func OtherAttempts(ctx context.Context, p *Project, c *Checkout) ([]*Checkout, error) {
	if c.Record.AttemptAt == "" {
		return nil, nil
	}
	all, err := p.Checkouts(ctx)
	return slices.DeleteFunc(all, func(other *Checkout) bool {
		return other.Key == c.Key || other.Record.AttemptAt != c.Record.AttemptAt
	}), err
}

// FindSet is Find for a command that can take all the attempts at an issue. If name has no
// worktree of its own, but has attempts, it gives those, and isSet is true.
func (p *Project) FindSet(ctx context.Context, name string) (found []*Checkout, isSet bool, err error) {
	c, err := p.Find(ctx, name)
	if err == nil {
		return []*Checkout{c}, false, nil
	}
	if attempts := attemptsAt(ctx, p, name); len(attempts) > 0 {
		return attempts, true, nil
	}
	return nil, false, err
}

// attemptsAt are those at the issue that name stands for, in the order of their keys.
func attemptsAt(ctx context.Context, p *Project, name string) []*Checkout {
	issueKey := cmp.Or(KeyMeant(ctx, p, name), name)
	all, _ := p.Checkouts(ctx) // the search for the name itself reports a failure
	attempts := slices.DeleteFunc(all, func(c *Checkout) bool { return issueKey == "" || c.Record.AttemptAt != issueKey })
	slices.SortFunc(attempts, func(a, b *Checkout) int { return cmp.Compare(a.Key, b.Key) })
	return attempts
}
