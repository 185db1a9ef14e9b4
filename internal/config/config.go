// Package config reads and checks the user's and the project's config.conf.
package config

import (
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/port"
)

// Config is the project's file over the user's, over the defaults.
type Config struct {
	// Project is project.name, or empty.
	Project  string
	Tracker  Tracker
	Forge    Forge
	Worktree Worktree
	Ports    []string
	Hooks    Hooks
	// Agent is the agent that gets a prompt when Hooks.Action is empty.
	Agent  string
	Agents map[string]Agent
	// Kinds are the profiles of the kinds of agent. Only the user's file can change them.
	Kinds profile.Catalog
	// Panes are in the order of the files.
	Panes []Pane
	// Repos are in the order of the files, which is that in which they land.
	Repos []Repo
	Trash Trash
	Run   Run
	// SyncByMerge is whether sync.method is merge rather than rebase.
	SyncByMerge bool
	// BuiltinCleanup is cleanup.builtin.
	BuiltinCleanup bool
	// Backend and Notify can be set only in the user's file.
	Backend string
	Notify  bool
	// AgentsMayAnswer lets iw answer run from inside an agent. It too comes only from that file.
	AgentsMayAnswer bool
}

// Forge says where pull requests live, if the git remote does not.
type Forge struct {
	Type    TrackerType
	BaseURL string
	// Reviewers are logins whose comments count as those of members do.
	Reviewers []string
}

// Tracker says where issues live.
type Tracker struct {
	Type       TrackerType
	Repository string
	TeamPrefix string
	Team       string
	BaseURL    string
}

// TrackerType is tracker.type, or empty.
type TrackerType string

// The trackers. GitHub, GitLab and Gitea are forges too.
const (
	GitHub   TrackerType = "github"
	GitLab   TrackerType = "gitlab"
	Linear   TrackerType = "linear"
	YouTrack TrackerType = "youtrack"
	Gitea    TrackerType = "gitea"
	Jira     TrackerType = "jira"
)

// Worktree says how a new worktree is named and filled.
type Worktree struct {
	// Path and Branch are templates over {project} and {key}, never empty.
	Path, Branch string
	Base         string
	Copy, Link   []string
	// Spares is how many checkouts to keep ready.
	Spares int
}

// Hooks are commands for sh -c.
type Hooks struct {
	Setup   []string
	Action  string
	Check   []string
	Cleanup []string
	Warm    []string
	// Notify comes only from the user's file.
	Notify []string
}

// Agent is a way to launch a coding agent.
type Agent struct{ Kind, Run, Resume string }

// Pane is a command with a place in the workspace.
type Pane struct {
	Name, Run string
	Split     port.Split
	Auto      bool
}

// Repo is another repository that an issue may touch.
type Repo struct{ Name, Path string }

// Run has the limits of iw run.
type Run struct {
	// Jobs is how many agents work at once, and Rounds how often a failure goes back to one.
	Jobs, Rounds int
	// Timeout is how long an issue may spend in one stage.
	Timeout time.Duration
}

// Trash says what removal keeps.
type Trash struct {
	Keep time.Duration
	// Discard replaces the built-in list of rebuildable folders, unless it is nil.
	Discard []string
}
