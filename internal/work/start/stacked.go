package start

import (
	"context"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/source"
)

// sayBase names what a new branch starts from, and warns of a stack that the user may not mean.
func (s *starter) sayBase(ctx context.Context, src *source.Source) {
	if !src.NewBranch || src.BaseCommit == "" {
		return
	}
	bases := s.project.Bases()
	child := &project.Checkout{Record: project.Record{Base: src.Base}}
	parent, _ := bases.Parent(ctx, child) // without an answer, the base is still named
	if parent == nil {
		s.caller.Console.Narrate("Its base is %s", src.BaseName())
		return
	}
	s.caller.Console.Say("Its base is %s, so %s is stacked on the issue %s", parent.Branch, s.target.key, parent.Key)
	if usual, _ := bases.Of(ctx, &project.Checkout{}); s.opts.Base == "" && usual.Commit != "" {
		s.caller.Console.Say("For an issue that stands alone, start from the main checkout, or add --base %s", run.Quote(usual.Name()))
	}
}
