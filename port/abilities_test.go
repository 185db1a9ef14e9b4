package port

import (
	"errors"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
)

type bare struct{ Backend }

func (bare) Describe() Info { return Info{Name: "bare"} }

func TestCapabilitiesFollowTheInterfaces(t *testing.T) {
	type reading struct {
		Required
		Reader
	}
	type everything struct {
		reading
		Splitter
		Agents
		Watcher
		Notifier
		Annotator
	}
	const required = "exists create send close focus current list inspect_pane clear_line"
	for want, backend := range map[string]Required{
		required:                struct{ Required }{},
		required + " read_pane": reading{},
		required + " split_right split_down open_tab close_pane read_pane agent_state agent_prompt watch notify annotate": everything{},
	} {
		if got := strings.Join(Capabilities(backend), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMissingAbilityIsATypedError(t *testing.T) {
	_, err := Need[Reader](bare{}, "read panes")
	got := fault.From(err)
	if !errors.Is(err, ErrUnsupported) || got.Code != "backend_unsupported" || got.Message != "bare cannot read panes" || got.Hint == "" {
		t.Errorf("got %+v", got)
	}
}
