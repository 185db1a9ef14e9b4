package start

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/source"
)

// stackOf is nil unless the source's base is another issue's branch.
func (s *starter) stackOf(ctx context.Context, src *source.Source, others []*project.Checkout) *Stack {
	isOnBase := func(c *project.Checkout) bool { return !c.IsMain && git.Heads+c.Branch == src.Base }
	if src.BaseCommit == "" || !slices.ContainsFunc(others, isOnBase) {
		return nil
	}
	bases := s.project.Bases()
	child := &project.Checkout{Record: project.Record{Base: src.Base}}
	parent, _ := bases.Parent(ctx, child) // without an answer, the base is still named
	if parent == nil {
		return nil
	}
	stack := &Stack{Parent: parent.Key, Branch: parent.Branch}
	if usual, _ := bases.Of(ctx, &project.Checkout{}); s.opts.Base == "" && usual.Commit != "" {
		stack.UsualBase = usual.Name()
	}
	return stack
}

// Stack is the issue on which a new one is stacked.
type Stack struct {
	Parent, Branch string
	// UsualBase is set if the user has named no base, and so may not have meant a stack.
	UsualBase string
}
