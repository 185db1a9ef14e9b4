package port

import (
	"errors"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
)

type bare struct{ Backend }

func (bare) Describe() Info { return Info{Name: "bare"} }

func TestAMissingAbilityIsATypedError(t *testing.T) {
	_, err := Need[Reader](bare{}, "read panes")
	got := fault.From(err)
	if !errors.Is(err, ErrUnsupported) || got.Code != "backend_unsupported" || got.Message != "bare cannot read panes" || got.Hint == "" {
		t.Errorf("got %+v", got)
	}
}
