package project

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/store"
)

// NewWorktree is what a start has set out to make.
type NewWorktree struct {
	git.Addition
	// Title, Base, BaseCommit, AttemptAt and Untrusted are as in Record.
	Title      string `json:"title,omitempty"`
	Base       string `json:"base,omitempty"`
	BaseCommit string `json:"baseCommit,omitempty"`
	AttemptAt  string `json:"attemptAt,omitempty"`
	Untrusted  bool   `json:"stranger,omitempty"`
	// Members are as in Record too.
	Members []Tie `json:"members,omitempty"`
	// CarryFrom is the git folder of the checkout whose uncommitted work is still to be moved here.
	CarryFrom string `json:"carryFrom,omitempty"`
}

// StartJournal exists from before a start makes anything until it is complete.
func (p *Project) StartJournal(key string) store.File[NewWorktree] {
	return store.File[NewWorktree]{Path: filepath.Join(p.Repo.StateDir(), "starting", key+".json"), Version: 1}
}

// KilledStarts lists the keys whose start was killed midway.
func (p *Project) KilledStarts() []string {
	entries, _ := os.ReadDir(filepath.Dir(p.StartJournal("").Path))
	var keys []string
	for _, entry := range entries {
		if key, ok := strings.CutSuffix(entry.Name(), ".json"); ok && !store.Held(p.KeyLockPath(key)) {
			keys = append(keys, key)
		}
	}
	return keys
}
