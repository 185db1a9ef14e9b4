package pulls

import "time"

// Pushing is a push that begins.
type Pushing struct{ Branch, Remote string }

// Replaced is a commit on the remote that a forced push has replaced.
type Replaced struct{ Commit string }

// Opened is a new pull request.
type Opened struct {
	Number    int
	Base, URL string
}

// Retargeted is a pull request that has been given another base.
type Retargeted Opened

// MergedByForge is a pull request that is merged. With Already, that was so before iw looked.
type MergedByForge struct {
	Number    int
	Base, URL string
	Already   bool
}

// Waiting is a wait that begins, or whose reason has changed. Reason is as in forge.Obstacle.
type Waiting struct{ Reason string }

// Retrying is trouble with the network or the forge, after which iw asks again.
type Retrying struct {
	Err   error
	After time.Duration
}

// MergeDespite asks whether to merge in spite of doubts, which are clauses.
type MergeDespite struct {
	Number int
	Doubts []string
}
