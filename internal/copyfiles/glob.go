package copyfiles

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// glob lists the matches of a pattern that is within the limits, sorted. It expands the
// braces itself, since doublestar can take exponential time over a few of them.
func (t *tree) glob(ctx context.Context, pattern string) ([]string, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, doublestar.ErrBadPattern
	}
	search := &search{tree: t, stopped: ctx.Err}
	var all []string
	for _, plain := range expand(pattern) {
		matches, err := doublestar.Glob(search, plain, doublestar.WithNoFollow())
		if err != nil {
			return nil, err
		}
		all = append(all, matches...)
	}
	if search.overworked() {
		return nil, tooComplex(fmt.Sprintf("The pattern %.60q searches the same folders over %d times", pattern, maxVisitsPerFolder))
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// search is the tree as one glob sees it. doublestar takes no context and no limit, so search ends a glob early by
// reporting every further folder as empty.
type search struct {
	*tree
	stopped func() error
	visits  int
}

func (s *search) ReadDir(name string) ([]fs.DirEntry, error) {
	s.visits++
	if s.overworked() || s.stopped() != nil {
		return nil, nil
	}
	return s.tree.ReadDir(name)
}

func (s *search) overworked() bool {
	const anyway = 5000
	return s.visits > anyway+maxVisitsPerFolder*len(s.listed)
}

// expand lists the patterns that the braces stand for, up to just past maxAlternatives.
// A brace that is not part of a group comes out escaped.
func expand(pattern string) []string {
	var plain []string
	for pending := []string{pattern}; len(pending) > 0 && len(plain) <= maxAlternatives; {
		last := len(pending) - 1
		next := pending[last]
		pending = pending[:last]
		marks := firstGroup(next)
		if marks == nil {
			plain = append(plain, escapeBraces(next))
		}
		for n := 1; n < len(marks); n++ {
			choice := next[marks[n-1]+1 : marks[n]]
			pending = append(pending, next[:marks[0]]+choice+next[marks[len(marks)-1]+1:])
		}
	}
	return plain
}

// firstGroup gives the positions of the first group's braces, and of its own commas between them.
func firstGroup(pattern string) []int {
	var marks []int
	depth := 0
	for n := 0; n < len(pattern); n++ {
		switch char := pattern[n]; {
		case char == '\\':
			n++
		case char == '[':
			n += max(0, strings.IndexByte(pattern[n:], ']'))
		case char == '{':
			depth++
			if depth == 1 {
				marks = append(marks, n)
			}
		case char == ',' && depth == 1:
			marks = append(marks, n)
		case char == '}' && depth == 1:
			return append(marks, n)
		case char == '}' && depth > 1:
			depth--
		}
	}
	return nil
}

func escapeBraces(pattern string) string {
	return strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(pattern)
}
