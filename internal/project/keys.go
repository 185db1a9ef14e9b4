package project

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/key"
)

// AssignKeys gives each checkout a key of its own. Where two want the same key, the one for which it has
// the better rank in candidateKey gets it.
func AssignKeys(project string, all []*Checkout) {
	for _, c := range all {
		c.Key = ""
	}
	taken := map[string]bool{"": true}
	for rank := 0; len(taken) <= len(all); rank++ {
		for _, c := range all {
			if c.Key != "" {
				continue
			}
			if candidate := candidateKey(project, c, rank); !taken[candidate] {
				c.Key = candidate
				taken[candidate] = true
			}
		}
	}
}

// candidateKey is the key that the checkout would like at this rank, or empty. Rank 0 is the first choice.
// Past rank 5 the keys are numbered, so there is always another.
func candidateKey(project string, c *Checkout, rank int) string {
	folder := filepath.Base(c.Dir)
	switch rank {
	case 0:
		return key.Slug(c.Record.Key)
	case 1:
		if rest, ok := strings.CutPrefix(folder, project+"-"); ok {
			return wholeKey(rest)
		}
		return ""
	case 2:
		return wholeKey(c.Branch)
	case 3:
		return key.Leading(c.Branch)
	case 4:
		return slugOf(c.Branch)
	case 5:
		return slugOf(folder)
	}
	return slugOf(folder) + "-" + strconv.Itoa(rank-4)
}

// slugOf is key.Slug, but never "-", which stands for the previous issue.
func slugOf(name string) string {
	if slug := key.Slug(name); slug != "-" {
		return slug
	}
	return key.Candidates(name)[0]
}

// wholeKey is name as a key, if it is one and nothing more.
func wholeKey(name string) string {
	if leading := key.Leading(name); strings.EqualFold(leading, name) {
		return leading
	}
	return ""
}
