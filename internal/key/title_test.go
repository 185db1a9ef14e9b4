package key_test

import (
	"testing"

	"github.com/iterative-works/iw/internal/key"
)

func TestKeyOfATitleIsItsFirstWordsAndNoTrackersKey(t *testing.T) {
	t.Parallel()
	for title, want := range map[string]string{
		"Parse fortnights":                "parse-fortnights",
		"  --Don't `rm -rf` $(HOME)/..  ": "dont-rm-rf-home",
		"Přidat čtrnáct dní":              "pridat-ctrnact-dni",
		"Größe in Łódź":                   "grosse-in-lodz",
		"Fix 404 page":                    "fix404-page",
		"Go 1.26":                         "go126",
		"SHOP-12 again":                   "shop12-again",
		"404":                             "task404",
		"修复登录":                            "task",
		"Make the totals add up when a coupon has expired": "make-the-totals-add-up-when-a",
		"Donaudampfschifffahrtsgesellschaftskapitän":       "donaudampfschifffahrtsgesellscha",
	} {
		if got := key.ForTitle(title, 0); got != want {
			t.Errorf("%q gives %q, not %q", title, got, want)
		}
		seen := map[string]bool{}
		for nth := range 20 {
			choice := key.ForTitle(title, nth)
			if _, err := key.Parse(choice, "SHOP"); err == nil || seen[choice] || key.Slug(choice) != choice {
				t.Errorf("choice %d for %q is %q", nth, title, choice)
			}
			seen[choice] = true
		}
	}
}
