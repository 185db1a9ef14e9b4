package landed

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
)

// Bounds on the search. Each is a count, not a time, so that the same commits
// always give the same answer.
const (
	// maxScanned commits of the base are looked at, and maxCompared of those are
	// compared line by line: the oldest half and the newest half.
	maxScanned  = 20000
	maxCompared = 200
	// maxPathBytes keeps the command line within what every system takes.
	maxPathBytes = 96 << 10
	// maxPathsPerCommit is how many paths git is given to narrow a look at many commits.
	// It tries each of them on every file, so more would cost more than they save.
	maxPathsPerCommit = 32
)

// search looks for a commit of the base that holds the whole of the branch's
// change. Both are taken as differences from their fork, so line numbers agree
// whatever else the base changed, and what it changed afterwards plays no part.
type search struct {
	dir, tip, base, fork string
	// forkPoint is the branch's ForkPoint.
	forkPoint string
	// offline fails where a partial clone would fetch a file's content.
	offline bool
}

// copied fails with errTooLarge if it has found no copy, but has not looked everywhere.
func (s search) copied(ctx context.Context) (bool, error) {
	own, theirs, err := s.sides(ctx)
	if err != nil || len(own) == 0 {
		return false, err
	}
	touched, err := s.touched(ctx, append(slices.Clone(own), s.sinceFork(s.tip)), nil)
	if err != nil {
		return false, err
	}
	net := touched[len(own)]
	steps := touched[:len(own)]
	if len(net) == 0 {
		return false, nil
	}
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(touched...))))
	likely, err := s.likelyCopies(ctx, bothEnds(theirs, maxScanned), net, steps, paths)
	if err != nil {
		return false, err
	}
	found, err := s.hasCopyAmong(ctx, bothEnds(likely, maxCompared), own, paths)
	cutShort := len(theirs) > maxScanned || len(likely) > maxCompared
	if err == nil && !found && cutShort {
		return false, errTooLarge
	}
	return found, err
}

// hasCopyAmong reports whether one of the shortlist has the work of the commits own, which touch paths.
func (s search) hasCopyAmong(ctx context.Context, shortlist, own, paths []string) (bool, error) {
	if len(shortlist) == 0 {
		return false, nil
	}
	if len(strings.Join(paths, " ")) > maxPathBytes {
		paths = nil
	}
	withdrawn, err := s.withdrawnLines(ctx, own)
	if err != nil {
		return false, err
	}
	found, err := s.anyHolds(ctx, shortlist, paths, withdrawn)
	if err != nil || !found || s.forkPoint == "" {
		return found, err
	}
	// A branch that only takes back its parent's work looks the same as the base did
	// before it had that work. Then only the base's head can show that it has landed.
	beforeParent, err := git.MergeBase(ctx, s.dir, s.tip, s.base)
	if err != nil || beforeParent == "" {
		return false, err
	}
	if onlyTakesBack, err := s.anyHolds(ctx, []string{beforeParent}, paths, nil); err != nil || !onlyTakesBack {
		return err == nil, err
	}
	return s.anyHolds(ctx, []string{s.base}, paths, withdrawn)
}

// likelyCopies picks those of the base's commits that are worth comparing line by line.
func (s search) likelyCopies(ctx context.Context, theirs, net []string, steps [][]string, paths []string) (picked []string, err error) {
	if len(paths) > maxPathsPerCommit {
		paths = nil
	}
	touched, err := s.touched(ctx, theirs, paths)
	for _, n := range candidates(net, steps, touched) {
		picked = append(picked, theirs[n])
	}
	return picked, err
}

// sides lists the commits that only the tip has, and that only the base has,
// oldest first and without merges.
func (s search) sides(ctx context.Context) (own, theirs []string, err error) {
	args := []string{"rev-list", "--left-right", "--no-merges", "--topo-order", "--reverse", s.tip + "..." + s.base}
	if s.forkPoint != "" {
		args = append(args, "^"+s.forkPoint)
	}
	out, err := git.Text(ctx, s.dir, append(args, "--")...)
	for line := range strings.FieldsSeq(out) {
		if id, left := strings.CutPrefix(line, "<"); left {
			own = append(own, id)
		} else {
			theirs = append(theirs, line[1:])
		}
	}
	return own, theirs, err
}

// sinceFork is the line of input that makes diff-tree compare a commit with the fork rather than with its parent.
func (s search) sinceFork(commit string) string { return commit + " " + s.fork }

// diffTree is a git diff-tree that prints, for each of the input lines, the commit's id and then its differences.
func (s search) diffTree(lines, paths []string, format ...string) run.Cmd {
	cmd := git.Command(s.dir, slices.Concat([]string{
		"--literal-pathspecs", "diff-tree", "--stdin", "--always", "--root", "-r", "--no-renames",
		"--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
	}, format, []string{"--"}, paths)...)
	cmd.Env = run.With(cmd.Env, "GIT_DIFF_OPTS=", "GIT_FLUSH=0")
	if s.offline {
		cmd.Env = run.With(cmd.Env, "GIT_NO_LAZY_FETCH=1")
	}
	cmd.Stdin = strings.NewReader(strings.Join(append(slices.Clone(lines), ""), "\n"))
	return cmd
}

// touched lists, for each line, which of paths it changes. No paths means all.
func (s search) touched(ctx context.Context, lines, paths []string) ([][]string, error) {
	out, err := s.diffTree(lines, paths, "--raw", "-z").Output(ctx)
	touched := make([][]string, len(lines))
	n := -1
	pathNext := false
	for field := range bytes.SplitSeq(out, []byte{0}) {
		switch {
		case pathNext:
			touched[n] = append(touched[n], string(field))
			pathNext = false
		case bytes.HasPrefix(field, []byte(":")):
			pathNext = n >= 0 && n < len(lines)
		default:
			n++
		}
	}
	return touched, err
}

// candidates returns the indexes of the base's commits that could be the last of a copy of the branch. By such a
// commit the base has touched every path in net, and the commit itself touches the paths of the branch's last
// step. That holds after both a squash and a rebase.
func candidates(net []string, steps, theirs [][]string) []int {
	waiting := setOf(net)
	var last []string
	for _, step := range steps {
		if kept := slices.DeleteFunc(slices.Clone(step), func(path string) bool { return !waiting[path] }); len(kept) > 0 {
			last = kept
		}
	}
	var picked []int
	for n, paths := range theirs {
		for _, path := range paths {
			delete(waiting, path)
		}
		if len(waiting) == 0 && len(paths) > 0 && covers(setOf(paths), setOf(last)) {
			picked = append(picked, n)
		}
	}
	return picked
}

// withdrawnLines finds the lines that the branch's commits have both added and removed.
func (s search) withdrawnLines(ctx context.Context, own []string) (map[line]bool, error) {
	if len(own) < 2 {
		return nil, nil
	}
	added := map[line]bool{}
	removed := map[line]bool{}
	err := eachPatch(ctx, s.diffTree(own, nil, patchFormat...), func(p *patch) bool {
		maps.Copy(added, p.added)
		maps.Copy(removed, p.removed)
		return true
	})
	maps.DeleteFunc(added, func(l line, _ bool) bool { return !removed[l] })
	return added, err
}

// anyHolds reports whether one of the commits has every edit of the tip, and none
// that the branch made and later reverted: that revert would not have landed.
func (s search) anyHolds(ctx context.Context, commits, paths []string, withdrawn map[line]bool) (bool, error) {
	requests := []string{s.sinceFork(s.tip)}
	for _, commit := range commits {
		requests = append(requests, s.sinceFork(commit))
	}
	var wanted *patch
	found := false
	err := eachPatch(ctx, s.diffTree(requests, paths, patchFormat...), func(p *patch) bool {
		if wanted == nil {
			wanted = p
			return len(wanted.edits) > 0
		}
		found = covers(p.edits, wanted.edits) && !p.hasWithdrawnEdit(wanted, withdrawn)
		return !found
	})
	return found, err
}

// bothEnds keeps at most limit items, half from each end.
func bothEnds[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	return slices.Concat(items[:limit/2], items[len(items)-limit/2:])
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func covers[K comparable, V any](all, some map[K]V) bool {
	for item := range some {
		if _, has := all[item]; !has {
			return false
		}
	}
	return true
}
