// Package group is an issue over several repositories. It calls the operations of one
// repository for each part in turn, and for an issue that has only one it calls just that.
// A removal needs nothing here: package remove never takes a lead without its members.
package group

import (
	"cmp"
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
)

// Issue is a lead with its members, for one command.
type Issue struct {
	Lead project.Match
	// Parts are in the order in which they land. After Only there is just one.
	Parts []project.Part

	caller *op.Caller
	// all are the Parts before Only.
	all []project.Part
}

// Of loads the members of lead.
func Of(ctx context.Context, p *project.Project, caller *op.Caller, lead *project.Checkout) *Issue {
	parts := p.Parts(ctx, lead)
	return &Issue{Lead: project.Match{Project: p, Checkout: lead}, Parts: parts, caller: caller, all: parts}
}

// Only narrows the issue to the repository that --repo names. The empty name leaves it whole.
func (i *Issue) Only(ctx context.Context, repo string) error {
	if repo == "" {
		return nil
	}
	part, err := i.Lead.Project.PartNamed(ctx, i.Lead.Checkout, repo)
	i.Parts = []project.Part{part}
	return err
}

func (i *Issue) key() string { return i.Lead.Checkout.Key }

// Results are those of one operation on several parts.
type Results[T any] struct {
	Key   string      `json:"key"`
	Repos []Result[T] `json:"repos"`
}

// Result is that of one part.
type Result[T any] struct {
	Name string `json:"name"`
	// Result is null if the operation was skipped, or has failed without one.
	Result  *T           `json:"result"`
	Skipped string       `json:"skipped,omitempty"`
	Error   *fault.Error `json:"error,omitempty"`
}

// Errors are those of the parts, in their order.
func (r Results[T]) Errors() (failed []*fault.Error) {
	for _, result := range r.Repos {
		if result.Error != nil {
			failed = append(failed, result.Error)
		}
	}
	return failed
}

// Skip is the error with which an operation passes over a part. Its text is the reason.
type Skip string

func (s Skip) Error() string { return string(s) }

// Each runs an operation on each part, and goes on after one that fails or is missing.
func Each[T any](ctx context.Context, i *Issue, do func(project.Part, *op.Caller) (*T, error)) Results[T] {
	results := Results[T]{Key: i.key()}
	for _, part := range i.Parts {
		results.Repos = append(results.Repos, resultOf(ctx, i, part, do))
	}
	return results
}

func resultOf[T any](ctx context.Context, i *Issue, part project.Part, do func(project.Part, *op.Caller) (*T, error)) Result[T] {
	result := Result[T]{Name: part.Name}
	err := cmp.Or(ctx.Err(), part.Err)
	if err == nil {
		result.Result, err = do(part, part.Caller(i.caller))
	}
	if reason, skipped := errors.AsType[Skip](err); skipped {
		result.Skipped = string(reason)
	} else {
		result.Error = fault.From(part.Explain(err))
	}
	return result
}
