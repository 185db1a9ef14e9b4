package git

import (
	"strings"
	"testing"
)

func TestOverlap(t *testing.T) {
	// A path is changed, or with + added, or with - deleted.
	deltas := func(words string) (all []Delta) {
		for word := range strings.FieldsSeq(words) {
			d := Delta{Path: strings.TrimLeft(word, "+-")}
			if word[0] != '+' {
				d.Old.ID = "old"
			}
			if word[0] != '-' {
				d.New.ID = "new"
			}
			all = append(all, d)
		}
		return all
	}
	for _, c := range []struct {
		one, other string
		want       bool
	}{
		{"a", "b", false},
		{"a", "a", true},
		{"+dir/a", "+dir/b dir/c", false},
		{"+dir", "+dir/a", true},
		{"+dir/sub/new", "-dir/a +moved/a", true},
		{"dir/b", "-dir/a", false},
		{"+new", "-old", false},
	} {
		if Overlap(deltas(c.one), deltas(c.other)) != c.want || Overlap(deltas(c.other), deltas(c.one)) != c.want {
			t.Errorf("%s and %s: want %t", c.one, c.other, c.want)
		}
	}
}
