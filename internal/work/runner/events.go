package runner

import "github.com/iterative-works/iw/internal/backlog"

// Advanced is an issue that has come to another stage, or waits for something else.
type Advanced struct {
	Key    string
	Stage  backlog.Stage
	Reason string
}

// AgentAsks is a question that waits for the user. The run does not answer it.
type AgentAsks struct{ Key, Question string }

// Withdrawn is an issue that iw rm has taken out of a run's queue.
type Withdrawn struct{ Key string }

// Standings are all the issues, whenever one of them has changed.
type Standings struct{ Issues []backlog.Issue }
