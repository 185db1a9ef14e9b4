package landed

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/git"
)

// graph is the commits since a branch left its base. A commit is settled once its
// work, and that of all before it, is shown to be on the base.
type graph struct {
	commits map[string]commit
	settled map[string]bool
	// identities are those of the settled commits.
	identities map[identity]bool
	// ambiguous has the identities that two commits of one history share, as commits made by a script may. A copy
	// then proves nothing about either.
	ambiguous map[identity]bool
}

type commit struct {
	parents []string
	identity
}

// identity is what a rebase keeps of a commit. Two commits that share it are copies of each other.
type identity struct{ author, date, subject string }

// readGraph reads the history of the tips, back to where one and other forked.
func readGraph(ctx context.Context, dir string, tips []string, one, other string) (*graph, error) {
	fork, err := git.MergeBase(ctx, dir, one, other)
	if err != nil {
		return nil, err
	}
	revisions := strings.Join(tips, "\n") + "\n"
	if fork != "" {
		revisions += "^" + fork + "\n"
	}
	cmd := git.Command(dir, "rev-list", "--encoding=UTF-8", "--format=%H%x00%P%x00%ae%x00%at%x00%s", "--stdin")
	cmd.Stdin = strings.NewReader(revisions)
	out, err := cmd.Output(ctx)
	g := &graph{commits: map[string]commit{}, settled: map[string]bool{}, identities: map[identity]bool{}, ambiguous: map[identity]bool{}}
	for text := range strings.SplitSeq(string(out), "\n") {
		if field := strings.Split(text, "\x00"); len(field) == 5 {
			g.commits[field[0]] = commit{parents: strings.Fields(field[1]), identity: identity{field[2], field[3], field[4]}}
		}
	}
	return g, err
}

// isSettled is true of a commit from before the fork, since the base holds that.
func (g *graph) isSettled(id string) bool {
	_, sinceFork := g.commits[id]
	return !sinceFork || g.settled[id]
}

// settle marks tip and all its history as settled.
func (g *graph) settle(tip string) {
	for _, id := range g.history(tip, g.isSettled) {
		g.settled[id] = true
		g.identities[g.commits[id].identity] = true
	}
}

// settleCopies settles tip's history from its oldest commit on, for as long as each has a settled copy.
func (g *graph) settleCopies(tip string) {
	if g.isSettled(tip) {
		return
	}
	g.noteAmbiguous(tip)
	for _, id := range g.history(tip, g.isSettled) {
		ready := g.hasCopy(id)
		for _, parent := range g.commits[id].parents {
			ready = ready && g.isSettled(parent)
		}
		if ready {
			g.settle(id)
		}
	}
}

// withoutCopy describes the unsettled commits of tip's history that have no settled copy, oldest first.
func (g *graph) withoutCopy(tip string) (described []string) {
	for _, id := range g.history(tip, g.isSettled) {
		if !g.hasCopy(id) {
			described = append(described, fmt.Sprintf("%.12s %s", id, g.commits[id].subject))
		}
	}
	return described
}

// hasCopy is true of every merge commit, since a rebase leaves those out.
func (g *graph) hasCopy(id string) bool {
	c := g.commits[id]
	return len(c.parents) > 1 || (g.identities[c.identity] && !g.ambiguous[c.identity])
}

func (g *graph) noteAmbiguous(tip string) {
	seen := map[identity]bool{}
	for _, id := range g.history(tip, func(string) bool { return false }) {
		c := g.commits[id]
		if seen[c.identity] {
			g.ambiguous[c.identity] = true
		}
		seen[c.identity] = true
	}
}

// unsettledLine is tip and its first parents, newest first, up to the first that is settled.
func (g *graph) unsettledLine(tip string) (line []string) {
	for id := tip; !g.isSettled(id); id = g.commits[id].parents[0] {
		line = append(line, id)
		if len(g.commits[id].parents) == 0 {
			break
		}
	}
	return line
}

// history lists tip and its ancestors since the fork, parents first. It goes no further than a commit at which it is told to stop.
func (g *graph) history(tip string, stopAt func(id string) bool) (ids []string) {
	seen := map[string]bool{}
	var visit func(id string)
	visit = func(id string) {
		c, sinceFork := g.commits[id]
		if !sinceFork || seen[id] || stopAt(id) {
			return
		}
		seen[id] = true
		for _, parent := range c.parents {
			visit(parent)
		}
		ids = append(ids, id)
	}
	visit(tip)
	return ids
}
