package project

import (
	"errors"
	"slices"
	"testing"

	"github.com/iterative-works/iw/port"
)

func TestServersAfter(t *testing.T) {
	a := port.Server{Backend: "a"}
	b := port.Server{Backend: "b"}
	wasIn := func(servers ...port.Server) Record { return Record{Open: true, Servers: servers} }
	openInA := Whereabouts{Open: []Located{{Server: a}}}
	for name, c := range map[string]struct {
		before Record
		where  Whereabouts
		to     port.Server
		want   []port.Server
	}{
		"where it is":                  {wasIn(a), openInA, a, []port.Server{a}},
		"a second workspace":           {wasIn(a), openInA, b, []port.Server{a, b}},
		"the first was closed by hand": {wasIn(a), Whereabouts{empty: []port.Server{a}}, b, []port.Server{b}},
		"its server is stopped":        {wasIn(a), Whereabouts{}, b, []port.Server{b, a}},
		"its server does not answer":   {wasIn(a), Whereabouts{Err: errors.New("hangs")}, b, []port.Server{a, b}},
		"found without a record":       {wasIn(), openInA, b, []port.Server{a, b}},
		"not found, without a record":  {wasIn(), Whereabouts{empty: []port.Server{b}}, b, []port.Server{b, callersServer}},
	} {
		if got := serversAfter(c.before, c.where, c.to); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
