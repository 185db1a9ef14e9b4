package project

import (
	"path/filepath"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/store"
)

// RunReport is how far iw run has brought an issue.
type RunReport struct {
	Stage  backlog.Stage `json:"stage"`
	Rounds int           `json:"rounds"`
	// Reason is why it is parked, or what it waits for. Hint is the next command for one that is parked.
	Reason *string `json:"reason"`
	Hint   *string `json:"hint"`
}

// ReportRun is progress as JSON output has it.
func ReportRun(progress backlog.Progress) *RunReport {
	report := &RunReport{Stage: progress.Stage, Rounds: progress.Rounds}
	if progress.Reason != "" {
		report.Reason = &progress.Reason
	}
	if progress.Hint != "" {
		report.Hint = &progress.Hint
	}
	return report
}

// Parked reports whether iw run has left the issue to a person. A nil report has not.
func (r *RunReport) Parked() bool { return r != nil && r.Stage == backlog.Parked }

// Progress is where iw run keeps what it has done for the checkout.
func (c *Checkout) Progress() store.File[backlog.Progress] {
	return store.File[backlog.Progress]{Path: filepath.Join(c.StateDir(), "run.json"), Version: 1}
}

// RunLockPath is the file of the lock that iw run holds on an issue.
func (p *Project) RunLockPath(key string) string { return runLockPath(p.Repo, key) }

func runLockPath(repo *git.Repo, key string) string {
	return filepath.Join(repo.StateDir(), "locks", "runs", key+".lock")
}

// UnderRun reports whether an iw run is at work on the worktree that has this progress.
// common is the repository's common git folder.
func UnderRun(common string, w git.Worktree, progress backlog.Progress) bool {
	if progress.Stage == "" || progress.Stage == backlog.Parked {
		return false
	}
	record, _, _ := recordFile(w).Read()
	return store.HolderLives(runLockPath(&git.Repo{Common: common}, record.Key))
}

func (c *Checkout) runReport() *RunReport {
	progress, found, _ := c.Progress().Read() // iw run says what is wrong with the file
	if !found {
		return nil
	}
	return ReportRun(progress)
}
