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
	maxOwnCommits = 1000
	// maxScanned commits of the base are looked at, and maxCompared of those are
	// compared line by line: the oldest half and the newest half.
	maxScanned  = 20000
	maxCompared = 200
	// maxPathBytes keeps the command line within what every system takes.
	maxPathBytes = 96 << 10
)

// search looks for a commit of the base that holds the whole of the branch's
// change. Both are taken as differences from their fork, so line numbers agree
// whatever else the base changed, and what it changed afterwards plays no part.
type search struct {
	dir, tip, base, fork string
	// cut is the branch's Cut.
	cut string
	// offline fails where a partial clone would fetch a file's content.
	offline bool
}

func (s search) copied(ctx context.Context) (bool, error) {
	own, theirs, err := s.sides(ctx)
	if err != nil || len(own) == 0 || len(own) > maxOwnCommits {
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
	if len(strings.Join(paths, " ")) > maxPathBytes {
		paths = nil
	}
	theirs = bothEnds(theirs, maxScanned)
	touched, err = s.touched(ctx, theirs, paths)
	if err != nil {
		return false, err
	}
	var shortlist []string
	for _, n := range bothEnds(candidates(net, steps, touched), maxCompared) {
		shortlist = append(shortlist, theirs[n])
	}
	if len(shortlist) == 0 {
		return false, nil
	}
	return s.anyHolds(ctx, own, shortlist, paths)
}

// sides lists the commits that only the tip has, and that only the base has,
// oldest first and without merges.
func (s search) sides(ctx context.Context) (own, theirs []string, err error) {
	args := []string{"rev-list", "--left-right", "--no-merges", "--topo-order", "--reverse", s.tip + "..." + s.base}
	if s.cut != "" {
		args = append(args, "^"+s.cut)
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

// sinceFork is the line that makes diff-tree compare a commit with the fork
// rather than with its parent.
func (s search) sinceFork(commit string) string { return commit + " " + s.fork }

// diffTree answers each line with the commit's id and then its differences.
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

// candidates picks the base's commits at which the landing can have been
// completed: by then every path in net has been touched, and the commit itself
// touches what the branch's last step did, as both a squash and a rebase do.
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

// anyHolds reports whether a commit of the shortlist has every edit of the tip,
// and none that the branch made and later reverted: that revert would not have landed.
func (s search) anyHolds(ctx context.Context, own, shortlist, paths []string) (bool, error) {
	var lines []string
	for _, commit := range slices.Concat([]string{s.tip}, own, shortlist) {
		lines = append(lines, s.sinceFork(commit))
	}
	var wanted map[edit]bool
	withdrawn := map[edit]bool{}
	found := false
	err := eachPatch(ctx, s.diffTree(lines, paths, "--patch", "--unified=0", "--full-index"), func(n int, edits map[edit]bool) bool {
		switch {
		case n == 0:
			wanted = edits
		case n <= len(own):
			maps.DeleteFunc(edits, func(e edit, _ bool) bool { return wanted[e] })
			maps.Copy(withdrawn, edits)
		default:
			found = len(wanted) > 0 && covers(edits, wanted) && !overlaps(edits, withdrawn)
		}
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

func covers[T comparable](all, some map[T]bool) bool {
	for item := range some {
		if !all[item] {
			return false
		}
	}
	return true
}

func overlaps[T comparable](a, b map[T]bool) bool {
	for item := range a {
		if b[item] {
			return true
		}
	}
	return false
}
