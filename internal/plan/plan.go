// Package plan is what an operation is going to do, as a value. The operation
// inspects, builds a Plan, and then either prints it or runs it.
package plan

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrCalledOff ends a plan early without a failure: the user said no, or a
// reason to stop has come up. The step that returns it has said so.
var ErrCalledOff = errors.New("called off")

// Step is one action.
type Step struct {
	// Says is what the step does, a line for each effect that a user would ask
	// about. It is empty for bookkeeping.
	Says []string
	Do   func(context.Context) error
}

// Plan is steps in order.
type Plan []Step

// Add appends a step that one line describes.
func (p *Plan) Add(do func(context.Context) error, format string, args ...any) {
	p.AddLines(do, fmt.Sprintf(format, args...))
}

// AddLines appends a step with any number of lines.
func (p *Plan) AddLines(do func(context.Context) error, lines ...string) {
	*p = append(*p, Step{Says: lines, Do: do})
}

// AddLater appends a step whose own plan can be made only once the earlier steps have run.
func (p *Plan) AddLater(inspect func(context.Context) (Plan, error), format string, args ...any) {
	p.Add(func(ctx context.Context) error {
		later, err := inspect(ctx)
		if err != nil {
			return err
		}
		return later.Run(ctx)
	}, format, args...)
}

// Append adds the steps of another plan.
func (p *Plan) Append(other Plan) { *p = append(*p, other...) }

// Lines is what all the steps say.
func (p Plan) Lines() []string {
	var lines []string
	for _, step := range p {
		lines = append(lines, step.Says...)
	}
	return lines
}

// String is the lines, indented to stand under a heading.
func (p Plan) String() string { return "  " + strings.Join(p.Lines(), "\n  ") }

// Run does the steps, up to the first that fails.
func (p Plan) Run(ctx context.Context) error {
	observe, observed := ctx.Value(observerKey{}).(func(string))
	for _, step := range p {
		if observed {
			for _, line := range step.Says {
				observe(line)
			}
		}
		if err := step.Do(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Failure passes on an error of Run, except that it gives nil for ErrCalledOff.
func Failure(err error) error {
	if errors.Is(err, ErrCalledOff) {
		return nil
	}
	return err
}

type observerKey struct{}

// WithObserver has every plan that runs under the context tell each step's lines as it begins.
func WithObserver(ctx context.Context, observe func(line string)) context.Context {
	return context.WithValue(ctx, observerKey{}, observe)
}

// Unobserved is for a plan that runs as one step of another, which has told its lines already.
func Unobserved(ctx context.Context) context.Context {
	return context.WithValue(ctx, observerKey{}, nil)
}
