package tmux

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// stateOption has the state as a plain word, for the user's own formats. iw never reads it.
const stateOption = "@iw_state"

func (b *backend) ReportAgent(ctx context.Context, pane port.PaneID, kind string, state port.AgentState) error {
	if err := adapterkit.CheckState(state); err != nil {
		return err
	}
	id := string(pane)
	now := strconv.FormatInt(time.Now().UnixNano(), 10)
	_, err := b.cli.onPane(ctx, pane, "",
		command{"set-option", "-p", "-t", id, kindMark, mark(id, toHex(kind))},
		command{"set-option", "-p", "-t", id, stateOption, string(state)},
		when(id, "#{?"+marked(stateMark, paneID, string(state), "*")+",0,1}",
			command{"set-option", "-p", "-t", id, stateMark, mark(id, string(state), now)}))
	if err == nil {
		b.signalWatchers()
	}
	return err
}

func (b *backend) ReleaseAgent(ctx context.Context, pane port.PaneID, kind string) error {
	id := string(pane)
	_, err := b.cli.onPane(ctx, pane, "", when(id, marked(kindMark, paneID, toHex(kind)),
		command{"set-option", "-p", "-u", "-t", id, kindMark},
		command{"set-option", "-p", "-u", "-q", "-t", id, stateOption},
		command{"set-option", "-p", "-u", "-t", id, stateMark}))
	if err == nil {
		b.signalWatchers()
	}
	return err
}

func (b *backend) AgentEnv(string) []string { return nil }

func (b *backend) Prompt(ctx context.Context, ref port.Ref, id port.PaneID, text string, force bool) error {
	pane, err := b.paneOf(ctx, ref, id)
	if err != nil {
		return err
	}
	if err := adapterkit.CheckPrompt(pane, force); err != nil {
		return err
	}
	if text != "" {
		if err := b.cli.paste(ctx, pane.ID, text, "-p", "-r"); err != nil {
			return err
		}
		if err := adapterkit.AwaitSubmit(ctx, force, func() (port.Pane, error) { return b.paneOf(ctx, ref, pane.ID) }); err != nil {
			return err
		}
	}
	return b.cli.press(ctx, pane.ID, "\r")
}

// signalFile is an empty file whose time changes with every report, so that
// Watch can poll without a subprocess. Without it, Watch signals only at each tick.
func signalFile(env []string) string {
	dir, err := store.StateDirIn(env)
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "tmux-bell")
}

func (b *backend) signalWatchers() {
	file := signalFile(b.cli.env)
	if file == "" {
		return
	}
	// The file system's own clock is too coarse to tell two reports apart.
	now := time.Now()
	if err := os.Chtimes(file, now, now); err != nil {
		_ = store.WriteAtomic(file, nil, 0o600)
	}
}

func (b *backend) Watch(ctx context.Context) <-chan struct{} {
	file := signalFile(b.cli.env)
	signals := make(chan struct{}, 1)
	lastReport := modTime(file)
	go func() {
		defer close(signals)
		lastSignal := time.Now()
		for run.Pause(ctx, 100*time.Millisecond) == nil {
			report := modTime(file)
			if !report.Equal(lastReport) || time.Since(lastSignal) >= b.tick {
				lastReport = report
				lastSignal = time.Now()
				adapterkit.Signal(signals)
			}
		}
	}()
	return signals
}

// modTime is zero for a missing file.
func modTime(file string) time.Time {
	info, err := os.Stat(file)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
