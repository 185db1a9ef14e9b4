package hooks

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// MainSlot is the job that runs setup and then the queued action.
const MainSlot = "main"

// Job is work for one pane.
type Job struct {
	// Slot names the job. A new job takes the place of an unclaimed one in its slot.
	Slot string      `json:"slot"`
	Ref  port.Ref    `json:"ref"`
	Pane port.PaneID `json:"pane"`
	// Env has the IW_ variables.
	Env []string `json:"env"`
	// Setup is for MainSlot: all the steps, the finished ones included.
	Setup []string `json:"setup,omitempty"`
	// Command is for every other slot, and waits for setup if AfterSetup is set.
	Command    string `json:"command,omitempty"`
	AfterSetup bool   `json:"afterSetup,omitempty"`
}

// posted is a Job as it is stored.
type posted struct {
	Job
	// Stub is the script that the launcher line names. It identifies this
	// posting, and the sender holds its lock for as long as it lives.
	Stub string `json:"stub"`
	// Terminal is the leader of the session in which the job was claimed.
	Terminal proc.ID `json:"terminal,omitzero"`
	// Launcher claimed the job, and goes on to become its command or action.
	Launcher proc.ID `json:"launcher,omitzero"`
}

func (s Site) pending(slot string) store.File[posted] {
	return store.File[posted]{Path: s.path("jobs", slot+".json"), Version: formatVersion}
}

func (s Site) claimed(slot string) store.File[posted] {
	return store.File[posted]{Path: s.path("jobs", slot+".claimed.json"), Version: formatVersion}
}

// Post stores the job and starts its sender, without waiting for either.
func (s Site) Post(ctx context.Context, backend port.Backend, job Job) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := store.RuntimeDir()
	if err != nil {
		return err
	}
	sweepStubs(dir)
	stub := filepath.Join(dir, stubPrefix+strings.ToLower(rand.Text()[:8]))
	place := port.PlaceOf(backend)
	hiddenArgs := func(command string) []string {
		return []string{command, "--backend", place.Backend, "--server", place.Server, "--", string(s), job.Slot, stub}
	}
	script := fmt.Sprintf("exec %s %s\n", run.Quote(self), run.Quote(hiddenArgs("__launch")...))
	if err := os.WriteFile(stub, []byte(script), 0o600); err != nil {
		return err
	}
	alive, err := store.Acquire(ctx, stub)
	if err != nil {
		return err
	}
	defer alive.File().Close() // not Release: the sender keeps the lock
	err = s.locked(ctx, job.Slot, func() error { return s.pending(job.Slot).Write(posted{Job: job, Stub: stub}) })
	if err != nil {
		return err
	}
	run.WithholdInherited()
	return run.Cmd{Name: self, Args: hiddenArgs("__deliver"), Files: []*os.File{alive.File()}}.Detach(ctx)
}

const stubPrefix = "run-"

// sweepStubs deletes launcher scripts that no sender can still be typing. They
// outlive their job so that a line which a shell has read ahead does nothing.
func sweepStubs(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), stubPrefix) && time.Since(info.ModTime()) > 2*deliveryTimeout {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Progress is how far the latest job of a slot has come.
type Progress int

// An unclaimed job is Delivering while its sender runs, and Stalled after that.
// A claimed one is Launched while its terminal is there, and Orphaned after that.
const (
	Absent Progress = iota
	Delivering
	Stalled
	Launched
	Orphaned
)

// Progress looks at a slot, and changes nothing.
func (s Site) Progress(slot string) Progress {
	if job, found, _ := s.pending(slot).Read(); found {
		if store.Held(job.Stub) {
			return Delivering
		}
		// The sender also ends just after a claim.
		if _, still, _ := s.pending(slot).Read(); still {
			return Stalled
		}
	}
	job, found, _ := s.claimed(slot).Read()
	switch {
	case !found:
		return Absent
	case job.Terminal.Alive():
		return Launched
	}
	return Orphaned
}

// LauncherPID returns the process that claimed the slot's latest job, and
// whether it still runs. A later process that was given the same pid does not count.
func (s Site) LauncherPID(slot string) (pid int, alive bool) {
	launcher, alive := s.launcher(slot)
	return launcher.PID, alive
}

// Launcher is the process that claimed the slot's latest job, if it still runs.
//
// Deprecated: Its result has an internal type. Use [Site.LauncherPID].
func (s Site) Launcher(slot string) (proc.ID, bool) { return s.launcher(slot) }

func (s Site) launcher(slot string) (proc.ID, bool) {
	job, found, _ := s.claimed(slot).Read()
	return job.Launcher, found && job.Launcher.Alive()
}
