package undo

import "github.com/iterative-works/iw/internal/trash"

// Restored is a worktree that is back from the trash, at Dir and on Branch.
type Restored struct {
	Entry       trash.Entry
	Dir, Branch string
	// PromptWaits is set if a prompt has come back with it, and is still to run.
	PromptWaits bool
}

// Rekeyed is a restored worktree whose former key belongs to another one by now.
type Rekeyed struct{ From, To string }
