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
