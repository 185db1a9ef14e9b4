package project

import (
	"errors"
	"slices"
	"testing"

	"github.com/iterative-works/iw/port"
)

func TestPlacesAfter(t *testing.T) {
	a := port.Place{Backend: "a"}
	b := port.Place{Backend: "b"}
	wasIn := func(places ...port.Place) Record { return Record{Open: true, Places: places} }
	openInA := Whereabouts{Open: []Located{{Place: a}}}
	for name, c := range map[string]struct {
		before Record
		where  Whereabouts
		to     port.Place
		want   []port.Place
	}{
		"where it is":                  {wasIn(a), openInA, a, []port.Place{a}},
		"a second workspace":           {wasIn(a), openInA, b, []port.Place{a, b}},
		"the first was closed by hand": {wasIn(a), Whereabouts{empty: []port.Place{a}}, b, []port.Place{b}},
		"its server is stopped":        {wasIn(a), Whereabouts{}, b, []port.Place{b, a}},
		"its server does not answer":   {wasIn(a), Whereabouts{Err: errors.New("hangs")}, b, []port.Place{a, b}},
		"found without a record":       {wasIn(), openInA, b, []port.Place{a, b}},
		"not found, without a record":  {wasIn(), Whereabouts{empty: []port.Place{b}}, b, []port.Place{b, callersPlace}},
	} {
		if got := placesAfter(c.before, c.where, c.to); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
