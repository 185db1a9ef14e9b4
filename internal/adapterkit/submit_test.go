package adapterkit

import (
	"errors"
	"testing"

	"github.com/iterative-works/iw/port"
)

func TestEnterIsWithheldFromANewQuestion(t *testing.T) {
	asking := func() (port.Pane, error) { return port.Pane{Agent: &port.Agent{State: port.Blocked}}, nil }
	if err := AwaitSubmit(t.Context(), false, asking); !errors.Is(err, port.ErrBlocked) {
		t.Errorf("got %v", err)
	}
	if err := AwaitSubmit(t.Context(), true, asking); err != nil {
		t.Errorf("forced: %v", err)
	}
}
