// Package talk sends to a checkout's agent, waits for it, and reads its screen.
package talk

import (
	"cmp"
	"context"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/port"
)

// SendOptions are the flags of iw send.
type SendOptions struct {
	// Force sends to a blocked agent, which takes the text for its answer.
	Force bool
	Wait  bool
	// Timeout of zero is none.
	Timeout time.Duration
}

// Send submits text to the checkout's agent as one message. The error is set if
// nothing was sent, and the report's if a wait did not end in idle.
func Send(ctx context.Context, p *project.Project, console *ui.Console, name, text string, opts SendOptions) (project.Report, error) {
	checkout, err := p.FindPresent(ctx, name)
	if err != nil {
		return project.Report{}, err
	}
	ctx, cancel := withTimeout(ctx, opts.Timeout)
	defer cancel()
	sent, err := submit(ctx, p, console, checkout, "", text, opts.Force)
	if err != nil {
		return project.Report{}, timedOut(ctx, err, "Timed out while sending to "+checkout.Key)
	}
	if !opts.Wait {
		return p.Report(checkout, sent.workspace), nil
	}
	w := &waiter{checkout: checkout, pane: sent.Pane, last: sent}
	awaitAgents(ctx, p, console, []*waiter{w}, WaitOptions{})
	return outcome(p, w), nil
}

// Submit sends text to the agent in a pane. It refuses one that is blocked.
func Submit(ctx context.Context, p *project.Project, console *ui.Console, c *project.Checkout, pane port.PaneID, text string) error {
	_, err := submit(ctx, p, console, c, pane, text, false)
	return err
}

// submit sends to the agent in the given pane or, for the empty one, the checkout's own.
func submit(ctx context.Context, p *project.Project, console *ui.Console, checkout *project.Checkout, pane port.PaneID, raw string, force bool) (observation, error) {
	text := agent.Message(raw)
	switch {
	case len(raw) > hooks.MaxPrompt:
		return observation{}, hooks.Action{Prompt: []byte(raw)}.Check()
	case strings.TrimSpace(text) == "" && !force:
		return observation{}, fault.New(fault.Usage, "The message is empty").WithHint("Give some text, or add --force to press Enter alone")
	}
	lock, err := checkout.AgentSite().LockInput(ctx)
	if err != nil {
		return observation{}, err
	}
	defer lock.Release()
	s, err := awaitListener(ctx, p, console, checkout, pane)
	switch {
	case err != nil:
		return s, err
	case s.State == port.Exited || s.Pane == "":
		return s, noAgent(checkout, "%s has exited in %s, so nothing was sent", s.Kind, checkout.Key)
	case s.State == port.Blocked && !force:
		return s, fault.New(codeBlocked, "%s is waiting for an answer in %s, and would take the text for it", s.Kind, checkout.Key).
			WithHint("See the question with 'iw read %[1]s'. Answer it there, or with 'iw send %[1]s --force TEXT'", checkout.Key)
	}
	agents, err := port.Need[port.Agents](p.BackendOf(checkout), "talk to an agent")
	if err != nil {
		return s, err
	}
	marked, before, err := s.markTurn(ctx, checkout)
	if err != nil {
		return s, err
	}
	err = agents.Prompt(ctx, checkout.Ref, s.Pane, text, force)
	ctx = context.WithoutCancel(ctx)
	recordErr := s.agentPane.Site.Update(ctx, func(r *agent.Record) error {
		if run := r.Of(marked.Owner); run != nil && err == nil {
			run.Turn.Sent = time.Now()
		} else if run != nil && run.Turn == marked.Turn {
			run.Turn = before
		}
		return nil
	})
	return s, cmp.Or(err, recordErr)
}

// awaitListener gives an agent that is being launched the time to come up.
func awaitListener(ctx context.Context, p *project.Project, console *ui.Console, checkout *project.Checkout, pane port.PaneID) (s observation, err error) {
	told := false
	failed := watchAgents(ctx, p, []*project.Checkout{checkout}, func(seen listing) bool {
		s, err = observe(ctx, p, checkout, pane, seen)
		if s.starting && !told && checkout.Hooks().Setup().State == hooks.SetupRunning {
			told = true
			console.Note("Waiting for the setup of %s...", checkout.Key)
		}
		return err != nil || !s.starting && s.Listens(time.Now(), Patience())
	})
	return s, cmp.Or(failed, err)
}

// markTurn checks, as late as can be, that the agent is what reads the pane, and
// notes the message in its run. It returns that, and the turn as it was.
func (s observation) markTurn(ctx context.Context, checkout *project.Checkout) (marked agent.Run, before agent.Turn, err error) {
	err = s.agentPane.Site.Update(ctx, func(r *agent.Record) error {
		_, fg, err := supervise.InspectPane(ctx, s.agentPane.Backend, s.Pane)
		if err != nil {
			return err
		}
		reads := !fg.ShellOrHelper && fg.Leader != os.Getpid()
		if s.Run != nil {
			group, _ := syscall.Getpgid(s.Run.Owner.PID)
			run := r.Of(s.Run.Owner)
			reads = reads && group == fg.Leader && run != nil && run.State != port.Exited
		}
		if !reads {
			return fault.New(codeNoAgent, "The text would go to %s, not to %s, so nothing was sent", fg.Program, s.Kind).
				WithHint("Bring the agent to the foreground of its pane, or start one with 'iw open %s --agent NAME'", checkout.Key)
		}
		run, err := s.agentPane.CurrentRun(ctx, r, fg.Leader)
		if err != nil {
			return err
		}
		if s.Run == nil { // only the backend knew of it
			run.See(*s.Seen, run.Started, false)
		}
		before = run.Turn
		run.Mark(time.Now())
		marked = *run
		return nil
	})
	return marked, before, err
}
