package dash

import (
	"maps"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/work/list"
)

// filter keeps the rows that match every word of query, the best first.
func filter(rows []list.Row, query string) []list.Row {
	return ranked(rows, func(r list.Row) (int, bool) {
		agent := valueOf(r.Agent)
		words := []string{valueOf(r.Commit).Subject, r.Project, agent.Kind, string(agent.State), string(*r.Setup), baseCell(r).Render(false)}
		words = append(words, valueOf(r.Title), pullWords(r.PR).Render(false))
		return score(query, []string{r.Key, valueOf(r.Branch)}, strings.Join(words, "\n"))
	})
}

// ranked keeps the items that match, the best first.
func ranked[T any](items []T, match func(T) (score int, ok bool)) []T {
	byScore := map[int][]T{}
	for _, item := range items {
		if score, ok := match(item); ok {
			byScore[score] = append(byScore[score], item)
		}
	}
	var best []T
	for _, score := range slices.Backward(slices.Sorted(maps.Keys(byScore))) {
		best = append(best, byScore[score]...)
	}
	return best
}

// score rates how well every word of query matches. In names, the letters of a word may be scattered. In
// prose the word must appear as it is, since almost any sentence has a few given letters in order.
func score(query string, names []string, prose string) (total int, ok bool) {
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		best := 0
		if strings.Contains(strings.ToLower(prose), word) {
			best = 2
		}
		for _, name := range names {
			best = max(best, scoreName(strings.TrimPrefix(word, "#"), strings.ToLower(name)))
		}
		if best == 0 {
			return 0, false
		}
		total += best
	}
	return total, true
}

func scoreName(word, name string) int {
	switch {
	case name == word:
		return 6
	case strings.HasSuffix(name, "-"+word): // the number
		return 5
	case strings.HasPrefix(name, word):
		return 4
	case strings.Contains(name, word):
		return 3
	}
	for _, letter := range word {
		var found bool
		if _, name, found = strings.Cut(name, string(letter)); !found {
			return 0
		}
	}
	return 1
}
