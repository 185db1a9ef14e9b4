package initconfig

import "github.com/iterative-works/iw/internal/config"

// Setting is a part of the tracker's configuration, named by the flag that gives it.
type Setting string

// The settings, in the order in which they are asked for.
const (
	TrackerType Setting = "--tracker"
	Team        Setting = "--team"
	Repository  Setting = "--repository"
	TeamPrefix  Setting = "--team-prefix"
	BaseURL     Setting = "--base-url"
)

// Detected is what the git remote suggests for a setting. For BaseURL it is the host
// of a self-hosted GitLab, and for TrackerType it may be empty.
type Detected struct {
	Setting Setting
	Value   string
}

// AnswerRefused is an answer that cannot be used. The question is asked again.
type AnswerRefused struct{ Err error }

// UseTracker asks whether to use the detected tracker. An empty answer is a yes.
type UseTracker struct{ Tracker config.TrackerType }

// EnterSetting asks for a setting's value. An empty answer takes Proposal, if there is one.
// The answer for TrackerType is an entry of TrackerMenu, or its number.
type EnterSetting struct {
	Setting  Setting
	Tracker  config.TrackerType
	Proposal string
}
