package group

// JoinedWhileRunning is a member that was added after the agent had been launched.
type JoinedWhileRunning struct {
	Key, Agent string
	Repos      []string
}

// Dropped is a repository that is no longer part of an issue. Root is empty unless its worktree has gone to the trash there.
type Dropped struct{ Key, Repo, Root string }

// MergeWithoutLead asks whether to merge a member by itself, since its lead cannot be found.
type MergeWithoutLead struct{ Key, LeadRoot string }

// JoinsAsItIs is a worktree that has the key already, and becomes a member with all that it holds.
type JoinsAsItIs struct{ Dir, Branch string }
