package list

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/project"
)

// references are all that a HEAD is measured against. Finding them runs no git.
type references struct {
	project.Choices
	// copies are the other refs of the default branch, such as origin/main, if that is the base. A pull
	// request lands there before the local branch has it.
	copies []project.Base
	// pushed is the branch on the remote. It has a Ref as soon as there is a remote.
	pushed project.Base
}

func (r references) all() []project.Base {
	return append([]project.Base{r.Named, r.Upstream, r.pushed}, r.copies...)
}

// key identifies the references. A cached measurement of a HEAD is valid for as long as the key stays the same.
func (r references) key(c *project.Checkout) string {
	words := []string{c.Branch, c.Record.Base, c.Record.BaseCommit, c.Record.ParentLanded}
	for _, base := range r.all() {
		words = append(words, base.Ref, base.Commit)
	}
	if r.Parent != nil {
		words = append(words, "stacked")
	}
	return strings.Join(words, " ")
}

func (h *history) referencesOf(ctx context.Context, c *project.Checkout) (r references, err error) {
	if r.Choices, err = h.bases.Choices(ctx, c); err != nil || r.Named.Commit == "" {
		return r, err
	}
	defaults, err := h.bases.Defaults(ctx)
	if err != nil {
		return r, err
	}
	if slices.Contains(defaults, r.Named) {
		r.copies = slices.DeleteFunc(slices.Clone(defaults), func(other project.Base) bool { return other == r.Named || other == r.Upstream })
	}
	cfg, err := h.repo.Config(ctx)
	r.pushed.Ref = cfg.PushedRef(c.Branch)
	if upstream := cfg.Upstream(c.Branch); c.FollowsFormerName(upstream) {
		r.pushed.Ref = upstream.Tracking()
	}
	if r.pushed.Ref != "" {
		r.pushed.Commit, err = h.tipOf(ctx, r.pushed.Ref)
	}
	return r, err
}

// measurement is how a HEAD compares with its references.
type measurement struct {
	// Against is the key of those references.
	Against string `json:"against,omitempty"`
	// Base, BaseCommit and ForkPoint are the project.EffectiveBase's.
	Base       string `json:"base,omitempty"`
	BaseCommit string `json:"baseCommit,omitempty"`
	ForkPoint  string `json:"cut,omitempty"`
	Ahead      int    `json:"ahead,omitempty"`
	Behind     int    `json:"behind,omitempty"`
	Unpushed   int    `json:"unpushed,omitempty"`
	Merged     bool   `json:"merged,omitempty"`
	// Guessed and KeptNote are the project.EffectiveBase's too.
	Guessed  bool   `json:"guessed,omitempty"`
	KeptNote string `json:"keptNote,omitempty"`
	// Undecided is set in place of Merged where iw cannot tell. Unfetched is set too
	// if that is because a partial clone lacks files.
	Undecided bool `json:"undecided,omitempty"`
	Unfetched bool `json:"-"`
	// Conflicts are the files that conflict with the base. Unforeseen is set if git could not tell.
	Conflicts  []string `json:"conflicts,omitempty"`
	Unforeseen bool     `json:"unforeseen,omitempty"`
}

func (h *history) measure(ctx context.Context, c *project.Checkout, head string, refs references) (measurement, error) {
	effective, err := h.bases.EffectiveBase(ctx, c, head)
	m := measurement{Base: effective.Name(), BaseCommit: effective.Commit, ForkPoint: effective.ForkPoint, Guessed: effective.Guessed, KeptNote: effective.KeptNote()}
	if err != nil {
		return m, err
	}
	if err := h.count(ctx, &m, head, effective, refs.pushed.Commit); err != nil {
		return m, err
	}
	// A branch that is only ahead, or only behind, shares history with its base, so git need not be asked.
	if effective.Unknown != nil || (m.Ahead > 0 && m.Behind > 0) {
		if err := h.bases.Require(ctx, c, head, effective); err != nil {
			return m, err
		}
	}
	if err := h.judge(ctx, &m, c, head, effective, refs.copies); err != nil {
		if cfg, _ := h.repo.Config(ctx); !cfg.IsPartialClone() {
			return m, err
		}
		m.Undecided = true
		m.Unfetched = true
	}
	if !m.Merged && m.Ahead > 0 && m.Behind > 0 {
		m.Conflicts, err = h.conflictsWithBase(ctx, head, effective)
		m.Unforeseen = err != nil
	}
	return m, ctx.Err()
}

func (h *history) count(ctx context.Context, m *measurement, head string, effective project.EffectiveBase, pushed string) (err error) {
	if head == effective.Commit {
		return nil
	}
	if m.Ahead, m.Behind, err = h.repo.History().Distance(ctx, head, effective.Commit); err != nil {
		return err
	}
	if effective.ForkPoint != "" || effective.Diverged.Commit != "" {
		if m.Ahead, err = h.repo.History().CountOwn(ctx, head, effective.Commit, effective.ForkPoint, effective.Diverged.Commit); err != nil {
			return err
		}
	}
	switch {
	case pushed == head:
	case pushed == "" || m.Ahead == 0:
		m.Unpushed = m.Ahead
	default:
		m.Unpushed, err = h.repo.History().CountOwn(ctx, head, effective.Commit, effective.ForkPoint, effective.Diverged.Commit, pushed)
	}
	return err
}

// judge sets Merged or Undecided, or neither.
func (h *history) judge(ctx context.Context, m *measurement, c *project.Checkout, head string, effective project.EffectiveBase, copies []project.Base) error {
	for n, base := range append([]project.Base{effective.Base, effective.Diverged}, copies...) {
		// A base with no commit that the branch lacks cannot hold its work.
		nothingNew := n == 0 && m.Ahead > 0 && m.Behind == 0
		if nothingNew || base.Commit == "" {
			continue
		}
		status, err := h.bases.Status(ctx, c, head, project.EffectiveBase{Base: base, ForkPoint: effective.ForkPoint})
		if err != nil {
			return err
		}
		if status == landed.Landed {
			m.Merged = true
			m.Undecided = false
			return nil
		}
		m.Undecided = m.Undecided || !status.IsCertain()
	}
	return nil
}

func (h *history) conflictsWithBase(ctx context.Context, head string, effective project.EffectiveBase) ([]string, error) {
	fork, err := h.bases.Fork(ctx, head, effective)
	if err != nil {
		return nil, err
	}
	combiner := git.Combiner{Dir: h.repo.Root()}
	ours, err := combiner.Deltas(ctx, fork, head)
	if err != nil {
		return nil, err
	}
	theirs, err := h.baseDeltas.Get([2]string{fork, effective.Commit}, func() ([]git.Delta, error) { return combiner.Deltas(ctx, fork, effective.Commit) })
	if err != nil || !git.Overlap(ours, theirs) {
		return nil, err
	}
	return h.repo.History().Foresee(ctx, effective.Commit, head, effective.ForkPoint)
}
