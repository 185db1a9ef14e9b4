package plan

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestRunTellsWhatLinesPrintsAndStopsAtAFailure(t *testing.T) {
	broken := errors.New("broken")
	var done, told []string
	do := func(name string, err error) func(context.Context) error {
		return func(context.Context) error {
			done = append(done, name)
			return err
		}
	}
	var steps Plan
	steps.Add(do("a", nil), "step %d", 1)
	steps.AddLines(do("silent", nil))
	steps.AddLater(func(context.Context) (Plan, error) { return Plan{{Says: []string{"inner"}, Do: do("b", broken)}}, nil }, "look again")
	steps.AddLines(do("c", nil), "two", "lines")

	if want := "  step 1\n  look again\n  two\n  lines"; steps.String() != want || done != nil {
		t.Errorf("printing gave %q, and did %q", steps, done)
	}
	err := steps.Run(WithObserver(t.Context(), func(line string) { told = append(told, line) }))
	if !errors.Is(Failure(err), broken) || !slices.Equal(done, []string{"a", "silent", "b"}) || !slices.Equal(told, []string{"step 1", "look again", "inner"}) {
		t.Errorf("running gave %v, did %q, and told %q", err, done, told)
	}
	if Failure(ErrCalledOff) != nil {
		t.Error("a plan that was called off has failed")
	}
}
