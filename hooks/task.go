package hooks

import (
	"bytes"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// TaskFile holds the first prompt or message that the worktree's agents were given.
func (s StateDir) TaskFile() string { return s.path("prompts", "task.txt") }

// KeepTask stores a prompt for an agent that may take over later, unless there has been an
// earlier one. A slash command, such as /model, is no task.
func (s StateDir) KeepTask(prompt []byte) error {
	prompt = bytes.TrimSpace(prompt)
	isCommand := bytes.HasPrefix(prompt, []byte("/")) && len(bytes.Fields(prompt)) <= 2
	if len(prompt) == 0 || isCommand || paths.Exists(s.TaskFile()) {
		return nil
	}
	return store.WriteAtomic(s.TaskFile(), prompt, 0o600)
}
