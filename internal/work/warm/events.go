package warm

import "time"

// MakingSpare is a spare that is about to be checked out and warmed.
type MakingSpare struct{ Number, Of int }

// SpareRefused is a spare that a start could not use.
type SpareRefused struct{ Cause error }

// SlowCheckout is a checkout that a spare would have made quick. It is told once for a repository.
type SlowCheckout struct {
	Took time.Duration
	// NeedsConsent is set if the project asks for spares, and the user has not agreed yet.
	NeedsConsent bool
}
