package landed

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
)

// maxSearches bounds the searches for a copy that each stage of Inheritance.Judge makes.
const maxSearches = 8

// Inheritance is the commits that a branch got from its base, and that the base no longer holds.
type Inheritance struct {
	// Last is the newest of them.
	Last string
	// Base is the base's head now.
	Base string
	// Proven are commits whose work the caller knows to be on Base, such as a landed parent's last.
	Proven []string
	// Refs are the branches that the commits were made on, from the foot of the stack upwards.
	// Their reflogs tell which commit replaced which.
	Refs []string
	// Offline fails where a partial clone would fetch a file's content.
	Offline bool
}

// Verdict says which inherited commits a branch may leave out.
type Verdict struct {
	// ForkPoint is the newest commit up to which the base has every one in another form. It may be empty.
	ForkPoint string
	// Kept are the later ones of which the base has no version, oldest first, each as its short id and subject.
	Kept []string
}

// Judge lets a commit be left out only if the base has its change, or the version that replaced it in an amend or
// a rebase. It is not enough that the base once held the commit.
func (i Inheritance) Judge(ctx context.Context, dir string) (Verdict, error) {
	var reflogs [][]move
	tips := append([]string{i.Last, i.Base}, i.Proven...)
	for _, ref := range i.Refs {
		moves, err := readMoves(ctx, dir, ref)
		if err != nil {
			return Verdict{}, err
		}
		reflogs = append(reflogs, moves)
		for _, m := range moves {
			tips = append(tips, m.from, m.to)
		}
	}
	g, err := readGraph(ctx, dir, tips, i.Last, i.Base)
	if err != nil {
		return Verdict{}, err
	}
	p := proof{Inheritance: i, graph: g, dir: dir}
	g.settle(i.Base)
	offBase := g.unsettledLine(i.Last)
	for _, commit := range i.Proven {
		g.settle(commit)
	}
	g.settleCopies(i.Last)
	for _, moves := range reflogs {
		if err := p.followMoves(ctx, moves); err != nil {
			return Verdict{}, err
		}
	}
	if err := p.searchForCopies(ctx); err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Kept: g.withoutCopy(i.Last)}
	if n := slices.IndexFunc(offBase, g.isSettled); n >= 0 {
		verdict.ForkPoint = offBase[n]
	}
	return verdict, nil
}

// proof is one run of Judge.
type proof struct {
	Inheritance
	*graph
	dir string
}

// followMoves goes back through a reflog, and settles each former tip whose work went on to a settled one.
func (p proof) followMoves(ctx context.Context, moves []move) error {
	successor := p.Base
	searches := 0
	for _, m := range moves {
		if p.isSettled(p.Last) {
			return nil
		}
		p.settleCopies(m.to)
		if p.isSettled(m.to) && m.verb != reset {
			successor = m.to
		}
		switch {
		case p.isSettled(m.from):
		case m.verb == replace && p.isSettled(m.to):
			p.settle(m.from)
		case m.verb != advance && searches < maxSearches:
			searches++
			if err := p.settleIfCopied(ctx, m.from, successor); err != nil {
				return err
			}
		}
		p.settleCopies(p.Last)
	}
	return nil
}

// searchForCopies settles as much of the inheritance as a commit of the base holds, as after a squash.
func (p proof) searchForCopies(ctx context.Context) error {
	line := p.unsettledLine(p.Last)
	for _, commit := range line[:min(len(line), maxSearches)] {
		for _, base := range append([]string{p.Base}, p.Proven...) {
			if err := p.settleIfCopied(ctx, commit, base); err != nil {
				return err
			}
		}
	}
	p.settleCopies(p.Last)
	return nil
}

// settleIfCopied settles tip if a commit of base, which is settled, has all that is left of its changes.
func (p proof) settleIfCopied(ctx context.Context, tip, base string) error {
	p.settleCopies(tip)
	line := p.unsettledLine(tip)
	if len(line) == 0 {
		return nil
	}
	s := search{dir: p.dir, tip: tip, base: base, offline: p.Offline}
	if parents := p.commits[line[len(line)-1]].parents; len(parents) > 0 {
		s.forkPoint = parents[0]
	}
	relation, err := s.compare(ctx)
	if relation == Copied {
		p.settle(tip)
	}
	return err
}

// move is an entry of a branch's reflog.
type move struct {
	from, to string
	verb     verb
}

// verb is what a move does to the commits that the branch had.
type verb int

const (
	// advance keeps them.
	advance verb = iota
	// replace puts new versions in the place of them all: an amend, or a rebase by iw, which drops nothing unseen.
	replace
	// reset may drop some, and what takes their place comes with a later move.
	reset
	// rewrite may drop some, as an interactive rebase or a forced push can.
	rewrite
)

// readMoves gives the newest first. Git never translates a reflog's messages.
func readMoves(ctx context.Context, dir, ref string) ([]move, error) {
	entries, err := readReflog(ctx, dir, ref)
	var moves []move
	for n := 0; n+1 < len(entries); n++ {
		m := move{from: entries[n+1].commit, to: entries[n].commit, verb: rewrite}
		switch action, _, _ := strings.Cut(entries[n].message, ": "); action {
		case "commit":
			m.verb = advance
		case "commit (amend)", "iw sync (finish)":
			m.verb = replace
		case "reset":
			m.verb = reset
		}
		moves = append(moves, m)
	}
	return moves, err
}

type reflogEntry struct{ commit, message string }

// readReflog gives the newest first. The branch of a parent in the trash may have been deleted, and its log with it.
func readReflog(ctx context.Context, dir, ref string) ([]reflogEntry, error) {
	log, err := git.Text(ctx, dir, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--max-count=500", "--format=%H %gs", ref, "--")
	var entries []reflogEntry
	for text := range strings.Lines(log) {
		commit, message, _ := strings.Cut(strings.TrimSpace(text), " ")
		entries = append(entries, reflogEntry{commit, message})
	}
	return entries, err
}
