package work

import (
	"context"
	"os"
	"slices"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// LaunchOptions are the flags that start and open share.
type LaunchOptions struct {
	// Prompt is nil when none was given.
	Prompt []byte
	Agent  string
	// Yes vouches for a pull request.
	NoFocus, Wait, NoHooks, Yes bool

	// quiet is set by OpenAll, which asks nothing about single issues.
	quiet bool
}

// launcher starts and opens issues with one set of options.
type launcher struct {
	*Project
	opts LaunchOptions
	// cfg and action are set by prepare.
	cfg    config.Config
	action *hooks.Action
}

// prepare gets consent for the needed keys and checks the action, before
// anything is created.
func (l *launcher) prepare(ctx context.Context, needed ...string) (err error) {
	if l.opts.NoHooks {
		needed = slices.DeleteFunc(needed, func(key string) bool {
			return key != "worktree" && key != "project" && (key != "agents" || l.opts.Agent == "")
		})
	}
	if l.cfg, err = l.consented(ctx, needed...); err != nil {
		return err
	}
	l.markSeen(ctx)
	l.action, err = l.chooseAction(ctx)
	return err
}

// ready does what must precede the workspace's first shell: it reserves the
// ports, and lets direnv load the .envrc.
func (l launcher) ready(ctx context.Context, issue *Issue) error {
	if _, err := l.Variables(ctx, issue); err != nil || issue.record.Stranger || l.opts.NoHooks {
		return err
	}
	if err := hooks.AllowEnvrc(ctx, l.Repo.Main, issue.Dir); err != nil {
		l.UI.Warn(".envrc is not allowed: %s. Read it, then run: direnv allow %s", err, run.Quote(issue.Dir))
	}
	return ctx.Err()
}

// launched is what launch set going.
type launched struct {
	// slots are the jobs to wait for.
	slots []string
	// acts is whether the action is among what will run.
	acts bool
}

// launch posts whatever is to run in the workspace. Fresh is set if the
// workspace has just been created.
func (l launcher) launch(ctx context.Context, issue *Issue, workspace port.Workspace, fresh bool) (done launched, err error) {
	if issue.record.Stranger {
		return done, nil
	}
	site := issue.site()
	job := hooks.Job{Slot: hooks.MainSlot, Ref: issue.Ref}
	if job.Env, err = l.variablesIn(ctx, issue, workspace); err != nil {
		return done, err
	}
	if !l.opts.NoHooks && wantsSetup(issue, fresh) {
		if job.Setup = l.cfg.Hooks.Setup; len(job.Setup) > 0 {
			err = site.ExpectSetup(ctx, false)
		} else {
			err = site.ForgetSetup(ctx)
		}
		if err != nil {
			return done, err
		}
	}
	// A running setup's launcher goes on to the action by itself.
	busy := site.Setup().State == hooks.SetupRunning
	if done.acts = l.action != nil; done.acts {
		if busy, err = site.Queue(ctx, *l.action); err != nil {
			return done, err
		}
	} else if l.opts.Prompt != nil {
		l.UI.Say("Warning: --prompt ignored: no session action hook installed")
	}
	if !busy && (len(job.Setup) > 0 || done.acts || site.Queued() && !l.opts.NoHooks) {
		var own bool
		if job.Pane, own, err = l.idlePane(ctx, issue, workspace, fresh); err != nil {
			return done, err
		}
		if err := site.Post(ctx, l.Backend, job); err != nil {
			return done, err
		}
		if !own {
			done.slots = append(done.slots, job.Slot)
		}
	}
	if !l.opts.NoHooks {
		slots, err := l.restorePanes(ctx, issue, workspace, job.Env, fresh)
		if done.slots = append(done.slots, slots...); err != nil {
			return done, err
		}
	}
	if len(l.Config.Ports) > 0 || len(job.Setup) > 0 && !fresh {
		annotate(ctx, l.Backend, site, issue.Ref, job.Env)
	}
	return done, nil
}

// spareLabel marks a tab that iw opened because the first pane was busy. No
// configured pane can have this name.
const spareLabel = "+"

// idlePane is where the main job goes: the first pane, unless a program is
// running there. If that program is this iw, the job starts when it ends, and
// own is true.
func (l launcher) idlePane(ctx context.Context, issue *Issue, workspace port.Workspace, fresh bool) (pane port.PaneID, own bool, err error) {
	if fresh {
		return workspace.Panes[0].ID, false, nil
	}
	for n, pane := range workspace.Panes {
		if (n > 0 || pane.Label != "") && pane.Label != spareLabel {
			continue
		}
		fg, _ := hooks.Foreground(ctx, l.Backend, pane.ID)
		if own = fg.Leader == os.Getpid() && !l.opts.Wait; own || !hooks.Occupied(ctx, l.Backend, pane.ID) {
			return pane.ID, own, nil
		}
	}
	splitter, err := port.Need[port.Splitter](l.Backend, "open a pane beside the busy one")
	if err != nil {
		return "", false, err
	}
	l.UI.Say("A program is running in the first pane of '%s', so using a new tab", workspace.Name)
	pane, err = splitter.OpenPane(ctx, issue.Ref, spareLabel, port.Tab)
	return pane, false, err
}
