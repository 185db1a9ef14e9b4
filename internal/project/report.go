package project

import (
	"slices"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/tcpports"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/port"
)

// Report is one checkout in JSON output. What is unknown is null.
type Report struct {
	Key       string            `json:"key"`
	Project   string            `json:"project"`
	Path      *string           `json:"path"`
	Branch    *string           `json:"branch"`
	Workspace *WorkspaceReport  `json:"workspace"`
	Git       *GitReport        `json:"git"`
	Setup     *hooks.SetupState `json:"setup"`
	Ports     map[string]int    `json:"ports"`
	Agent     *AgentReport      `json:"agent"`
	// Run is null unless iw run has taken the issue up.
	Run *RunReport `json:"run"`
	// Repos is null unless the issue has several. It has the lead too.
	Repos []RepoReport `json:"repos"`
	// AttemptAt is the key, if this is one of several attempts at it.
	AttemptAt string `json:"attempt_at,omitempty"`
	// Removal is set by commands that remove, and Discarded by undo.
	Removal   *RemovalReport `json:"removal,omitempty"`
	Discarded []string       `json:"discarded,omitempty"`
	// Merge is set by merge. Skipped is why it, or prune, kept the worktree.
	Merge   *MergeReport `json:"merge,omitempty"`
	Skipped string       `json:"skipped,omitempty"`
	// Sync is set by sync, which also has Skipped.
	Sync *SyncReport `json:"sync,omitempty"`
	// Leaving is set when --leave has the rest done from outside, after this report.
	Leaving bool `json:"leaving,omitempty"`
	// Plan is what --dry-run would do.
	Plan []string `json:"plan,omitempty"`
	// Error is set when the command failed for this checkout.
	Error *fault.Error `json:"error,omitempty"`
}

// RepoReport is what an issue has in one of its repositories.
type RepoReport struct {
	Name   string            `json:"name"`
	Path   string            `json:"path"`
	Branch string            `json:"branch"`
	Git    *GitReport        `json:"git"`
	PR     *cache.Summary    `json:"pr"`
	Setup  *hooks.SetupState `json:"setup"`
	Ports  map[string]int    `json:"ports"`
	// Merge is set by merge, and Plan by its dry run and that of pr merge.
	Merge *MergeReport `json:"merge,omitempty"`
	Plan  []string     `json:"plan,omitempty"`
	// Problem is why there are no answers from there.
	Problem *fault.Error `json:"problem"`
}

// reportRepos has only what the lead's record tells.
func (p *Project) reportRepos(c *Checkout) []RepoReport {
	if !c.Leads() {
		return nil
	}
	repos := []RepoReport{{Name: p.LeadName(), Path: c.Dir, Branch: c.Branch}}
	for _, tie := range c.Record.Members {
		repos = append(repos, RepoReport{Name: tie.Name, Path: tie.Dir, Branch: tie.Branch})
	}
	slices.SortStableFunc(repos, func(a, b RepoReport) int { return p.landingRank(a.Name) - p.landingRank(b.Name) })
	return repos
}

// WorkspaceReport is a checkout's workspace. One that is not Owned merely sits in
// the worktree's folder, and iw leaves it alone.
type WorkspaceReport struct {
	Backend string `json:"backend"`
	Name    string `json:"name"`
	Open    *bool  `json:"open"`
	Current *bool  `json:"current"`
	Owned   *bool  `json:"owned"`
}

// MarkUnknown is for a workspace about which the backend was not asked, or did not answer.
func (w *WorkspaceReport) MarkUnknown() {
	*w = WorkspaceReport{Backend: w.Backend, Name: w.Name}
}

// GitReport compares a worktree with its HEAD, and that with its base.
type GitReport struct {
	Dirty  *bool `json:"dirty"`
	Ahead  *int  `json:"ahead"`
	Behind *int  `json:"behind"`
	Merged *bool `json:"merged"`
}

// RemovalReport is what a removal found and did.
type RemovalReport struct {
	Removed bool `json:"removed"`
	// Trash is the entry's id, or null if there is nothing to undo.
	Trash         *string      `json:"trash"`
	BranchDeleted bool         `json:"branch_deleted"`
	Work          []trash.Item `json:"work"`
}

// MergeReport is where a branch has landed.
type MergeReport struct {
	Base   string      `json:"base"`
	Method MergeMethod `json:"method"`
	// Commit is the base's head afterwards, or null in a dry run.
	Commit *string `json:"commit"`
}

// SyncReport is where a branch has gone.
type SyncReport struct {
	Base string `json:"base"`
	From string `json:"from"`
	// To is From for a branch that was up to date. It is null for a move that was not made.
	To *string `json:"to"`
	// Conflicts are the files that kept it from moving.
	Conflicts []string `json:"conflicts,omitempty"`
}

// MergeMethod is how a branch's commits get onto its base.
type MergeMethod string

// Plain merging is a fast-forward where that is possible.
const (
	ByMerge  MergeMethod = "merge"
	BySquash MergeMethod = "squash"
	ByRebase MergeMethod = "rebase"
)

// Failure is a report with only a key and an error, for when the checkout could not be inspected. err may be nil.
func (p *Project) Failure(name string, err error) Report {
	if key, malformed := p.ParseKey(name); malformed == nil && !GoesOnAfter(key, name) {
		name = key
	}
	return Report{Key: name, Project: p.Name(), Error: fault.From(err)}
}

// Report is what is known of a checkout that an operation has just handled,
// without asking git or the backend. The workspace is nil if it is closed.
func (p *Project) Report(c *Checkout, workspace *port.Workspace) Report {
	reserved, _ := ReservedPorts()
	report, _ := p.ReportWith(c, workspace, reserved)
	return report
}

// ReportWith is Report for a caller that makes many. It also gives the agent's pane.
func (p *Project) ReportWith(c *Checkout, workspace *port.Workspace, reserved Ports) (r Report, agentPane port.PaneID) {
	r = Report{
		Key: c.Key, Project: p.Name(), Path: new(c.Dir), AttemptAt: c.Record.AttemptAt,
		Setup: new(c.Hooks().Setup().State), Ports: reserved.of(c), Run: c.runReport(), Repos: p.reportRepos(c),
		Workspace: &WorkspaceReport{
			Backend: p.BackendOf(c).Describe().Name, Name: c.Ref.Name,
			Open: new(workspace != nil), Current: new(false), Owned: new(true),
		},
	}
	if c.Branch != "" {
		r.Branch = new(c.Branch)
	}
	if workspace != nil {
		r.Workspace.Name = workspace.Name
		r.Workspace.Current = new(workspace.Current)
	}
	r.Agent, agentPane = c.Agent(workspace)
	return r, agentPane
}

// Ports is every checkout's reserved ports. The zero value is unknown.
type Ports struct {
	byAdmin map[string]map[string]int
	known   bool
}

// ReservedPorts reads them.
func ReservedPorts() (Ports, error) {
	all, err := tcpports.All()
	return Ports{byAdmin: all, known: err == nil}, err
}

func (p Ports) of(c *Checkout) map[string]int {
	if !p.known {
		return nil
	}
	if own := p.byAdmin[c.Admin]; own != nil {
		return own
	}
	return map[string]int{}
}
