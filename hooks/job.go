package hooks

import (
	"cmp"
	"context"
	"os"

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
	// History tells the sender how much care the pane's command line needs.
	History PaneHistory `json:"history,omitempty"`
	// Backend is the name of the pane's backend. Post sets it.
	Backend string `json:"backend,omitempty"`
	// Env has the IW_ variables.
	Env []string `json:"env"`
	// Setup is for MainSlot: all the steps, the finished ones included.
	Setup []string `json:"setup,omitempty"`
	// Members are set up after those steps.
	Members []MemberSetup `json:"members,omitempty"`
	// Dir is where the commands run, if that is not the workspace's own worktree.
	Dir string `json:"dir,omitempty"`
	// Command is for every other slot, and waits for setup if AfterSetup is set.
	Command    string `json:"command,omitempty"`
	AfterSetup bool   `json:"afterSetup,omitempty"`
}

// key is the key of the job's issue.
func (j Job) key() string { return run.Getenv(j.Env, "IW_KEY") }

func (j Job) setsUp() bool { return len(j.Setup)+len(j.Members) > 0 }

func (j Job) dir() string { return cmp.Or(j.Dir, j.Ref.Dir) }

// posted is a Job as it is stored.
type posted struct {
	Job
	// Stub is the script that the launcher line names. It identifies this
	// posting, and the sender holds its lock for as long as it lives.
	Stub string `json:"stub"`
	// Runner is what the launcher line gives the stub to, if not /bin/sh.
	Runner string `json:"runner,omitempty"`
	// Terminal is the leader of the session in which the job was claimed.
	Terminal proc.ID `json:"terminal,omitzero"`
	// Launcher claimed the job, and goes on to become its command or action.
	Launcher proc.ID `json:"launcher,omitzero"`
}

func (s StateDir) pending(slot string) store.File[posted] {
	return store.File[posted]{Path: s.path("jobs", slot+".json"), Version: formatVersion}
}

func (s StateDir) claimed(slot string) store.File[posted] {
	return store.File[posted]{Path: s.path("jobs", slot+".claimed.json"), Version: formatVersion}
}

// Post stores the job and starts its sender, without waiting for either.
func (s StateDir) Post(ctx context.Context, backend port.Backend, job Job) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	stub, err := newStubPath()
	if err != nil {
		return err
	}
	server := port.ServerOf(backend)
	hiddenArgs := func(command string) []string {
		return []string{command, "--backend", server.Backend, "--server", server.Address, "--", string(s), job.Slot, stub}
	}
	job.Backend = server.Backend
	runner, err := writeStub(stub, self, hiddenArgs("__launch"))
	if err != nil {
		return err
	}
	alive, err := store.Acquire(ctx, stub)
	if err != nil {
		return err
	}
	defer alive.File().Close() // not Release: the sender keeps the lock
	err = s.locked(ctx, job.Slot, func() error { return s.pending(job.Slot).Write(posted{Job: job, Stub: stub, Runner: runner}) })
	if err != nil {
		return err
	}
	run.WithholdInherited()
	return run.Cmd{Name: self, Args: hiddenArgs("__deliver"), Files: []*os.File{alive.File()}}.Detach(ctx)
}

// Amend gives another command and variables to a slot's job that waits for setup.
// It does not affect one whose command has started.
func (s StateDir) Amend(ctx context.Context, slot, command string, env []string) error {
	return s.locked(ctx, slot, func() error {
		for _, file := range []store.File[posted]{s.pending(slot), s.claimed(slot)} {
			job, _, err := file.Read()
			if err != nil {
				return err
			}
			if !job.AfterSetup {
				continue
			}
			job.Command = command
			job.Env = env
			if err := file.Write(job); err != nil {
				return err
			}
		}
		return nil
	})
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

// Progress reports how far the slot's latest job has come. It changes nothing.
func (s StateDir) Progress(slot string) Progress {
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
func (s StateDir) LauncherPID(slot string) (pid int, alive bool) {
	job, found, _ := s.claimed(slot).Read()
	return job.Launcher.PID, found && job.Launcher.Alive()
}
