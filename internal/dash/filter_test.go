package dash

import "testing"

func TestScoreRanksTheClosestMatchFirst(t *testing.T) {
	names := []string{"SHOP-12", "SHOP-12-fix-login"}
	prose := "Round the total\nblocked"
	best := 7
	for _, query := range []string{"shop-12", "#12", "sho", "fix", "total", "flgn"} {
		got, ok := score(query, names, prose)
		if !ok || got >= best {
			t.Errorf("%q scores %d, %v, after one that scored %d", query, got, ok, best)
		}
		best = got
	}
	for query, want := range map[string]bool{"": true, "12 BLOCKED": true, "12 idle": false, "rtt": false, "21": false} {
		if _, ok := score(query, names, prose); ok != want {
			t.Errorf("%q matches: %v", query, ok)
		}
	}
}
