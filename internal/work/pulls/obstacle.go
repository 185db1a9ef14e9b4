package pulls

import (
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/run"
)

// blockedBy is the error for an obstacle, with the step that removes it.
func blockedBy(obstacle forge.Obstacle, pr hosting.Pull, issueKey string) *fault.Error {
	if obstacle.Kind == forge.ChecksFailed {
		return fault.New(CodeChecksFailed, "Checks failed on %s: %s", short(pr.Head), forge.NamesOf(pr.Checks, forge.Failed)).
			WithHint("See why with '%[1]s', or tell the agent with '%[1]s --send'", command("feedback", issueKey))
	}
	blocked := fault.New(CodeNotReady, "Pull request #%d cannot be merged, because %s", pr.Number, obstacle.Reason)
	switch kind := obstacle.Kind; {
	case kind.Passes():
		return blocked.WithHint("Wait for that with '%s'", command("wait", issueKey))
	case kind == forge.Conflict, kind == forge.Behind:
		return blocked.WithHint("Run 'iw sync %s', and then '%s'", run.Quote(issueKey), command("create", issueKey))
	case kind == forge.ChangesWanted:
		return blocked.WithHint("See them with '%s'", command("feedback", issueKey))
	case kind == forge.IsDraft:
		return blocked.WithHint("Mark it as ready at %s", pr.URL)
	case kind == forge.IsClosed:
		return blocked.WithHint("Reopen it, or open another with '%s'", command("create", issueKey))
	}
	return blocked.WithHint("See %s", pr.URL)
}
