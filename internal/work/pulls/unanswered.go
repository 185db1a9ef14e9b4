package pulls

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

// lookAgain is for a write whose reply does not prove its effect. It asks for a few seconds
// whether the write has happened. The error is that of the last look.
func lookAgain(ctx context.Context, happened func() (bool, error)) (bool, error) {
	const longestPause = 4 * time.Second
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		done, err := happened()
		if done || pause > longestPause || (err != nil && !apiclient.Unanswered(err)) {
			return done, err
		}
		if err := run.Pause(ctx, pause); err != nil {
			return false, err
		}
	}
}

// outcomeUnknown is the error for a write that may have had its effect.
func outcomeUnknown(effect string, cause error, retry string) error {
	return fault.New(CodeOutcomeUnknown, "iw cannot tell whether %s: %w", effect, cause).
		WithHint("Run '%s' again. It looks before it repeats anything", retry)
}

// IsPassing reports whether an operation failed through trouble with the network or the
// forge, and not because something was refused. It is then worth running again later.
func IsPassing(err error) bool { return apiclient.Passing(err) || fault.Is(err, CodeOutcomeUnknown) }
