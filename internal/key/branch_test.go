package key

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestBranchesOfAnIssue(t *testing.T) {
	for _, c := range []struct {
		branch               string
		mentions, namedAfter bool
	}{
		{"ENG-5-login", true, true},
		{"ann/eng-5-login", true, true},
		{"feature/ENG-5", true, true},
		{"fix_eng_5", true, true},
		{"5-login", true, false},
		{"eng-4-after-eng-5", true, false},
		{"ENG-50", false, false},
		{"SWENG-5", false, false},
		{"eng-5.1", false, false},
		{"release/5-2", false, false},
		{"5", false, false},
	} {
		if got := Mentions(c.branch, "ENG-5", "ENG"); got != c.mentions {
			t.Errorf("Mentions(%q) = %v", c.branch, got)
		}
		if got := NamedAfter(c.branch, "ENG-5"); got != c.namedAfter {
			t.Errorf("NamedAfter(%q) = %v", c.branch, got)
		}
	}
}

func TestEveryBranchHasAKeyOfItsOwn(t *testing.T) {
	safe := regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,99}$`)
	pieces := []string{"a", "A", "-", "1", "/", "+", "é", "登", "录", "ф", "_", strings.Repeat("x", 99)}
	random := rand.New(rand.NewPCG(3, 4))
	branchOf := map[string]string{}
	for range 3000 {
		var branch string
		for range 1 + random.IntN(5) {
			branch += pieces[random.IntN(len(pieces))]
		}
		keys := Candidates(branch)
		if slices.ContainsFunc(keys, func(key string) bool { return !safe.MatchString(key) }) {
			t.Fatalf("Candidates(%q) = %q", branch, keys)
		}
		last := strings.ToLower(keys[len(keys)-1])
		if other, taken := branchOf[last]; taken && other != branch {
			t.Fatalf("%q and %q both come to %s", branch, other, last)
		}
		branchOf[last] = branch
	}
}
