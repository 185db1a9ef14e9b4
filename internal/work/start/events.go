package start

import (
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/source"
)

// CreatingWorktree is a worktree that is about to be made.
type CreatingWorktree struct {
	Key      string
	Worktree project.NewWorktree
	// Stack is nil unless the new branch starts from another issue's.
	Stack *Stack
}

// WorktreeCreated is a worktree that has its tracked files.
type WorktreeCreated struct{ Dir string }

// RegistrationCleared is a worktree without a folder that was in the way, and is now in the trash.
type RegistrationCleared struct{ Key, Dir string }

// FinishingKilled is a start that goes on from where an earlier one was killed.
type FinishingKilled struct{ Key string }

// AttemptKept is an attempt that an interrupted start had completed. Its agent has had its prompt.
type AttemptKept struct{ Key string }

// TakingBack is a start that has failed, and removes what it has made.
type TakingBack struct{}

// ReservedFilesStay are untracked files that are not carried, because every worktree needs them where they are.
type ReservedFilesStay struct{ Paths []string }

// Carried is uncommitted work that has moved to the new worktree.
type Carried struct {
	Files int
	From  string
}

// DistrustInherited is an issue that has the code of an untrusted pull request.
type DistrustInherited struct{ Key, PullRequest string }

// SimilarBranchUnused is an existing branch of the issue that nobody could be asked about.
type SimilarBranchUnused struct{ Key, Branch string }

// WhichBranch asks whether to work on an existing branch of the issue in place of the
// New one. The answer is y or nothing for the first, its number for any, or n for none.
type WhichBranch struct {
	Key, New string
	Existing []source.Branch
}
