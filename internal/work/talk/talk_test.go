package talk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/port"
)

// backend has a robot in pane p. Other panes show nothing that iw can read.
type backend struct {
	*projecttest.Backend
	port.Agents
	robot
	// lines are the texts that were typed without a look, each after its pane.
	lines []string
}

func (b *backend) Prompt(_ context.Context, _ port.Ref, pane port.PaneID, text string, _ bool) error {
	b.lines = append(b.lines, string(pane)+":"+text)
	return nil
}

func (*backend) AgentEnv(string) []string { return nil }

func (*backend) Watch(ctx context.Context) <-chan struct{} {
	signals := make(chan struct{})
	context.AfterFunc(ctx, func() { close(signals) })
	return signals
}

func (b *backend) Read(_ context.Context, pane port.PaneID, _ int) (string, error) {
	return "the end of " + string(pane), nil
}

// desk is the issue A-1 with its agents.
type desk struct {
	*projecttest.Fixture
	t       *testing.T
	p       *project.Project
	issue   *project.Checkout
	backend *backend
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	f := projecttest.New(t, "")
	f.AddCheckout("A-1")
	d := &desk{Fixture: f, t: t, backend: &backend{Backend: f.Backend}}
	p, err := project.Load(t.Context(), f.Main, func(string) (port.Backend, project.Backends, error) { return d.backend, project.Backends{}, nil })
	d.must(err)
	p.Config.Kinds = profile.Catalog{"robot": robotProfile}
	d.p = p
	d.issue, err = p.FindPresent(t.Context(), "A-1")
	d.must(err)
	return d
}

func (d *desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// launch adds an agent that has been running for an hour, and has made these reports. A
// process that has a terminal to itself stands for it.
func (d *desk) launch(kind string, pane port.PaneID, reports ...port.AgentState) proc.ID {
	pidFile := filepath.Join(d.t.TempDir(), "pid")
	d.NewTerminal().Start(d.Main, "sh", "-c", `echo $$ >"$0"; exec cat`, pidFile)
	var owner proc.ID
	testenv.Eventually(d.t, "the process", func() (alive bool) {
		text, _ := os.ReadFile(pidFile)
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		owner, alive = proc.Identify(pid)
		return alive
	})
	workspace := &d.Backend.Open[0]
	if !slices.ContainsFunc(workspace.Panes, func(p port.Pane) bool { return p.ID == pane }) {
		workspace.Panes = append(workspace.Panes, port.Pane{ID: pane})
	}
	started := time.Now().Add(-time.Hour)
	state := agent.State{Started: started, Launched: true, Current: port.Unknown}
	if kind == "robot" {
		state = agent.State{Started: started, Launched: true, Current: port.Idle, Since: started}
	}
	d.must(d.issue.AgentDir().Add(d.t.Context(), agent.Run{Pane: pane, Kind: kind, Owner: owner, Terminal: owner, State: state}))
	for _, state := range reports {
		d.note(owner, agent.Reported{State: state})
	}
	return owner
}

func (d *desk) note(owner proc.ID, e agent.Event) {
	_, err := d.issue.AgentDir().Note(d.t.Context(), owner, e)
	d.must(err)
}

func (d *desk) send(req SendRequest) (Sent, error) {
	return Send(d.t.Context(), d.p, d.Caller(), d.issue, req)
}

func (d *desk) answer(req AnswerRequest) (Answered, error) {
	return Answer(d.t.Context(), d.p, d.Caller(), d.issue, req)
}

// wait gives a timeout, without the waiting, if the first look does not end the wait.
func (d *desk) wait(req WaitRequest) (project.Report, error) {
	w := waiter{issue: d.issue, target: req.Target, last: req.last}
	snapshot := snapshotOf(d.p, []*project.Checkout{d.issue})
	snapshot.Ask(d.t.Context())
	if w.judge(d.t.Context(), d.p, snapshot, req.Until); w.verdict == agent.Pending {
		return project.Report{}, fault.New(codeTimedOut, "pending")
	}
	return Wait(d.t.Context(), d.p, d.Caller(), d.issue, req)
}

func TestSendToAProgramThatReadsLines(t *testing.T) {
	t.Parallel()
	idle, blocked := []port.AgentState{port.Idle}, []port.AgentState{port.Working, port.Blocked}
	for name, c := range map[string]struct {
		reports []port.AgentState
		req     SendRequest
		code    fault.Code
		warns   bool
	}{
		"idle":                      {reports: idle},
		"idle, from an agent":       {reports: idle, req: SendRequest{Force: true, FromAgent: "claude"}},
		"blank":                     {reports: blocked, req: SendRequest{Text: " \x03\n", Force: true}, code: fault.Usage},
		"blocked":                   {reports: blocked, code: CodeBlocked},
		"blocked, forced":           {reports: blocked, req: SendRequest{Force: true}},
		"blocked, from an agent":    {reports: blocked, req: SendRequest{Force: true, FromAgent: "claude"}, code: codeAnswerByAgent},
		"never heard of":            {code: CodeUnreadable},
		"never heard of, forced":    {req: SendRequest{Force: true}, warns: true},
		"never heard, from another": {req: SendRequest{Force: true, FromAgent: "claude"}, code: codeAnswerByAgent},
		"exited":                    {reports: []port.AgentState{port.Exited}, req: SendRequest{Force: true}, code: codeNoAgent},
		"another name":              {reports: idle, req: SendRequest{Target: Target{Agent: "other"}}, code: codeNoAgent},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.launch("liner", "q", c.reports...)
			if c.req.Text == "" {
				c.req.Text = "y"
			}
			_, err := d.send(c.req)
			typed := slices.Equal(d.backend.lines, []string{"q:y"})
			told := len(optest.Events[event.Prompted](d.User)) == 1
			if codeOf(err) != c.code || typed != (err == nil) || told != (err == nil) || (d.User.Warnings() != "") != c.warns {
				t.Errorf("%v; typed %q, and warned %q", err, d.backend.lines, d.User.Warnings())
			}
		})
	}
}

func TestAConversationFromAMessageToTheEndOfItsTurn(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	robot := &d.backend.robot
	sent, err := d.send(SendRequest{Text: "hello"})
	d.must(err)
	if _, err := d.wait(sent.Turn()); codeOf(err) != codeTimedOut {
		t.Fatalf("the idle state from before the message has ended the wait: %v", err)
	}

	robot.ask("Allow ls?")
	if _, err := d.wait(WaitRequest{Until: []port.AgentState{port.Idle}}); codeOf(err) != codeTimedOut {
		t.Fatalf("--until did not outlast the question: %v", err)
	}
	if report, err := d.wait(sent.Turn()); codeOf(err) != CodeBlocked || report.Agent.Question.Text != "Allow ls?" {
		t.Fatalf("%v: %+v", err, report.Agent)
	}
	_, err = d.answer(AnswerRequest{Choice: "yes"})
	d.must(err)
	_, err = d.wait(sent.Turn())
	d.must(err)

	want := []event.Event{
		event.Prompted{Key: "A-1", Agent: "robot", Text: "hello"},
		event.Asked{Key: "A-1", Agent: "robot", Question: "Allow ls?"},
		event.Answered{Key: "A-1", Agent: "robot", Question: "Allow ls?", Answer: "Once"},
		event.TurnEnded{Key: "A-1", Agent: "robot"},
	}
	if got := optest.Events[event.Event](d.User); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAHeldPromptDoesNotWaitForeverOnAnAgentWithoutAState(t *testing.T) {
	d := newDesk(t)
	d.launch("other", "q")
	prompt := supervise.HeldPrompt{Pane: "q", Text: "go on", Settle: func() time.Duration { return 0 }}
	if err := SendHeldPrompt(t.Context(), d.p, d.Caller(), d.issue, prompt); codeOf(err) != CodeUnreadable || d.backend.lines != nil {
		t.Errorf("%v; typed %q", err, d.backend.lines)
	}
}

func TestAHeldPromptIsNotTypedAtTheFirstSightOfABox(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	d.backend.working = true
	_, _ = d.wait(WaitRequest{}) // which records that state
	d.backend.working = false
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	looks := 0
	settle := func() time.Duration {
		if looks++; looks == 2 {
			stop()
		}
		return time.Minute
	}
	err := SendHeldPrompt(ctx, d.p, d.Caller(), d.issue, supervise.HeldPrompt{Pane: "p", Text: "go on", Settle: settle})
	if err == nil || d.backend.messages != nil {
		t.Errorf("%v; the robot has %q", err, d.backend.messages)
	}
}

func TestAForcedMessageDismissesTheQuestion(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	robot := &d.backend.robot
	robot.ask("Allow ls?")
	if _, err := d.send(SendRequest{Text: "no"}); codeOf(err) != CodeBlocked || robot.chosen != nil {
		t.Fatalf("%v; the robot is %+v", err, robot)
	}
	_, err := d.send(SendRequest{Text: "no", Force: true, FromAgent: "claude"})
	if err != nil || !slices.Equal(robot.chosen, []string{"closed"}) || !slices.Equal(robot.messages, []string{"no"}) {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestAMessageGoesOnceHoweverItsSenderWasKilled(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		events []agent.Event
		box    string
		sends  bool
	}{
		"before the paste": {sends: true},
		"after the paste":  {events: []agent.Event{agent.Typed{Text: "hello"}}, box: "hello", sends: true},
		"after Enter":      {events: []agent.Event{agent.Typed{Text: "hello"}, agent.Sent{}, agent.Reported{State: port.Working}, agent.Reported{State: port.Idle}}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			owner := d.launch("robot", "p")
			req := SendRequest{Text: "hello", FirstTried: time.Now()}
			for _, e := range c.events {
				d.note(owner, e)
			}
			robot := &d.backend.robot
			robot.box = c.box
			if _, err := d.send(req); err != nil || slices.Equal(robot.messages, []string{"hello"}) != c.sends || robot.box != "" {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestAMessageGoesOnceIfCtrlCComesJustAfterEnter(t *testing.T) {
	d := newDesk(t)
	owner := d.launch("robot", "p")
	robot := &d.backend.robot
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	robot.onMessage = cancel
	req := SendRequest{Text: "hello", FirstTried: time.Now()}
	if _, err := Send(ctx, d.p, d.Caller(), d.issue, req); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	d.note(owner, agent.Observation{Taken: time.Now(), Screen: screen.Reading{Working: true}})
	if _, err := d.send(req); err != nil || len(robot.messages) != 1 {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestAnswer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		req    AnswerRequest
		code   fault.Code
		chosen string
	}{
		"yes":                 {req: AnswerRequest{Choice: "yes"}, chosen: "Once"},
		"an agent looks":      {req: AnswerRequest{FromAgent: "claude"}},
		"an agent agrees":     {req: AnswerRequest{Choice: "yes", FromAgent: "claude"}, code: codeAnswerByAgent},
		"an agent's keys":     {req: AnswerRequest{Keys: []port.Key{port.KeyEnter}, FromAgent: "claude"}, code: codeAnswerByAgent},
		"to another question": {req: AnswerRequest{Choice: "yes", To: agent.Fingerprint("Allow rm?")}, code: codeQuestionChanged},
		"to the idle agent":   {req: AnswerRequest{Choice: "yes", Target: Target{Agent: "liner"}}, code: codeNoQuestion},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			d.launch("liner", "q", port.Idle)
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			if _, err := d.answer(c.req); codeOf(err) != c.code || strings.Join(robot.chosen, " ") != c.chosen {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestTheIssueShowsItsBlockedAgentAndCommandsAddressTheNewest(t *testing.T) {
	d := newDesk(t)
	d.launch("first", "q", port.Working, port.Blocked)
	d.launch("second", "r", port.Idle)
	sent, err := d.send(SendRequest{Text: "hello"})
	if err != nil || sent.Agent.Name != "first" || !slices.Equal(d.backend.lines, []string{"r:hello"}) {
		t.Errorf("%v: shows %+v, and typed %q", err, sent.Agent, d.backend.lines)
	}
	if _, err := d.wait(WaitRequest{Target: Target{Agent: "first"}}); codeOf(err) != CodeBlocked {
		t.Errorf("the wait for the first: %v", err)
	}
	for name, want := range map[string]string{"": "the end of r", "first": "the end of q"} {
		if shown, err := Read(t.Context(), d.p, d.issue, ReadRequest{Agent: name, Lines: 5}); err != nil || shown.Text != want {
			t.Errorf("%q: %v, %q", name, err, shown.Text)
		}
	}
}

func TestATurnThatWasCutShortIsNoSuccessAndKeepsItsTurnID(t *testing.T) {
	d := newDesk(t)
	status := func() (now Status) {
		d.must(Watch(t.Context(), d.p, []*project.Checkout{d.issue}, func(all []Status) bool {
			now = all[0]
			return true
		}))
		return now
	}
	if none := status(); none.Kind != "" || none.Err != nil || none.TurnID() != "" {
		t.Fatalf("without an agent: %+v", none)
	}
	owner := d.launch("liner", "q", port.Working, port.Idle, port.Working)
	first := status().TurnID()
	d.note(owner, agent.Exited{Crashed: true})
	if report, err := d.wait(WaitRequest{}); codeOf(err) != codeExited || !report.Agent.Interrupted {
		t.Fatalf("%v: %+v", err, report.Agent)
	}

	next := agent.Run{Pane: "q", Kind: "liner", State: agent.State{Started: time.Now(), Launched: true}}
	next.Owner, _ = proc.Identify(os.Getpid())
	d.must(d.issue.AgentDir().Add(t.Context(), next, agent.Reported{State: port.Idle}))
	if _, err := d.wait(WaitRequest{}); codeOf(err) != codeCutShort || status().TurnID() != first {
		t.Fatalf("after the resume: %v", err)
	}
	d.note(next.Owner, agent.Reported{State: port.Working})
	d.note(next.Owner, agent.Reported{State: port.Idle})
	if now := status(); now.Verdict != agent.Reached || now.TurnID() == first {
		t.Errorf("after another turn: %+v", now)
	}
}

func TestAWaitEndsAtItsDeadline(t *testing.T) {
	d := newDesk(t)
	d.launch("liner", "q", port.Working)
	ctx, cancel := context.WithTimeout(t.Context(), 2*lookInterval)
	defer cancel()
	_, err := Wait(ctx, d.p, d.Caller(), d.issue, WaitRequest{})
	if failure, ok := errors.AsType[*fault.Error](err); !ok || failure.Exit != exitTimedOut {
		t.Errorf("got %v", err)
	}
}
