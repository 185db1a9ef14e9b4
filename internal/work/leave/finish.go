package leave

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/port"
)

// shownLines and shownBytes limit how much of a hook's output goes with a failure.
const (
	shownLines = 12
	shownBytes = 4 << 10
)

// Finish runs the deferred removal. p's backend takes this process to be in no pane. Nobody
// reads its streams, so it tells the user through the backend.
func Finish(ctx context.Context, p *project.Project, deferred DeferredRemoval) error {
	log, err := os.CreateTemp("", "iw-leave-")
	if err != nil {
		return showFailure(ctx, p, deferred, "", err)
	}
	defer log.Close()
	_ = os.Remove(log.Name())
	var warnings strings.Builder
	caller := op.Unattended()
	caller.HookStreams = port.Terminal{Out: log, Err: log}
	caller.Emit = func(e event.Event) {
		if warning, ok := e.(event.Warning); ok {
			fmt.Fprintln(&warnings, "Warning:", ui.Clean(warning.Message))
		}
	}

	task := deferred.Task
	if err := task.Run(ctx, p, history.Of(p.Repo).Recording(caller)); err != nil {
		return showFailure(ctx, p, deferred, tail(log), err)
	}
	switch {
	case warnings.Len() > 0:
		title := "iw has finished " + task.Key + ", with a warning"
		firstLine, _, _ := strings.Cut(warnings.String(), "\n")
		return errors.Join(showInPane(ctx, p, deferred, title+"\n"+warnings.String()), notify(ctx, p.Backend, title, firstLine))
	case task.CloseOnly:
		return notify(ctx, p.Backend, "Closed "+task.Key, "")
	case task.Options.Purge:
		return notify(ctx, p.Backend, "Deleted "+task.Key, "")
	}
	return notify(ctx, p.Backend, "Removed "+task.Key, "iw undo brings it back")
}

func notify(ctx context.Context, backend port.Backend, title, body string) error {
	if notifier, able := backend.(port.Notifier); able {
		return notifier.Notify(ctx, title, body)
	}
	return nil
}

func showFailure(ctx context.Context, p *project.Project, deferred DeferredRemoval, output string, cause error) error {
	failed := fault.From(cause)
	title := "iw could not finish " + deferred.Task.Key
	text := fmt.Sprintf("%s\n%s: %s\n%s", output, title, failed.Message, failed.Hint)
	return errors.Join(cause, showInPane(ctx, p, deferred, text), notify(ctx, p.Backend, title, failed.Message))
}

// showInPane is for what the user must not miss: a notification fades, or may be switched off.
func showInPane(ctx context.Context, p *project.Project, deferred DeferredRemoval, text string) error {
	owner, err := project.Load(ctx, deferred.UserIn, p.Connect())
	if err != nil {
		return err
	}
	return launch.ShowText(ctx, owner, deferred.UserIn, strings.TrimSpace(text))
}

func tail(log *os.File) string {
	size, _ := log.Seek(0, io.SeekEnd)
	text, _ := io.ReadAll(io.NewSectionReader(log, max(0, size-shownBytes), shownBytes))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-shownLines):], "\n")
}
