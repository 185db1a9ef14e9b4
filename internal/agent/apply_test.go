package agent

import (
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

const patience = 10 * time.Second

// story is one agent that iw has launched, and what a look at it would show.
type story struct {
	record Record
	now    time.Time
	seen   Observation
	listed *port.Agent
	dead   proc.ID
	view   View
}

// tell plays words a tenth of a second apart, and looks after each.
//
//	typed                  the user has started the agent, so it has no supervisor
//	prompt, send, /send    a launch prompt, a message, a command
//	STATE                  the agent reports it
//	listed:STATE           the backend lists it, under a new number
//	status:STATE           the agent's status file has it
//	screen:NAME            the screen shows it from now on
//	file                   the transcript is there, and has no turn
//	begin, end, fail, ...  lines of the transcript
//	note                   a line of the transcript that is part of no turn
//	crash, quit, resume    the process ends, or another takes its place
//	2s                     a pause
func tell(words string) *story {
	s := &story{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	s.launch(1)
	for word := range strings.FieldsSeq("0s " + words) {
		pause, _ := time.ParseDuration(word)
		s.now = s.now.Add(100*time.Millisecond + pause)
		s.play(word)
		s.look()
	}
	return s
}

// look brings the view and the record up to date.
func (s *story) look() {
	s.seen.Taken = s.now
	s.seen.Owner = s.run().Owner
	system := System{Alive: func(id proc.ID) bool { return id != s.dead }, AtPrompt: func(proc.ID) bool { return true }, Now: s.now}
	s.view = s.record.Views([]port.Pane{{ID: "p", Agent: s.listed}}, Observations{"p": s.seen}, system)[0]
	*s.run() = *s.view.Run
}

func (s *story) run() *Run { return &s.record.Runs[0] }

func (s *story) launch(pid int) {
	run := Run{Pane: "p", Kind: "robot", Owner: proc.ID{PID: pid}, State: State{Started: s.now, Launched: true, Current: port.Unknown}}
	s.record.add(run, func(proc.ID) bool { return false })
}

var screens = map[string]screen.Reading{
	"box": {HasInput: true}, "busy": {Working: true}, "menu": {Question: &screen.Question{}}, "trust": {Question: &screen.Question{Trust: true}},
	"resting": {HasInput: true, Resting: true}, "retry": {Working: true, Retrying: true}, "strange": {},
	"title": {Question: &screen.Question{FromTitle: true}}, "bare": {HasInput: true, LacksEntry: true},
	"hook": {Working: true, LacksEntry: true}, "refused": {HasInput: true, Resting: true, Failed: true},
}

func (s *story) play(word string) {
	verb, value, _ := strings.Cut(word, ":")
	conversation := &s.seen.Conversation
	switch verb {
	case "typed":
		s.run().Launched = false
	case "prompt":
		s.run().apply(Sent{}, s.run().Started)
	case "send", "/send":
		s.run().apply(Sent{Command: IsCommand(verb)}, s.now)
	case "idle", "working", "blocked", "exited":
		s.run().apply(Reported{port.AgentState(verb)}, s.now)
	case "listed":
		s.listed = &port.Agent{State: port.AgentState(value), Seq: uint64(s.now.UnixMilli())}
		s.seen.Detected = true
	case "status":
		s.seen.Status = transcript.Status{State: port.AgentState(value), Changed: s.now}
	case "screen":
		s.seen.Screen = screens[value]
		s.seen.HasRules = true
	case "local":
		s.seen.ExpectsTranscript = true
	case "resumed":
		conversation.Turn = transcript.Turn{Began: s.now.Add(-time.Hour), Over: true}
	case "file":
		*conversation = Conversation{File: transcript.File{Path: "file"}}
	case "note":
		conversation.Modified = s.now
	case "begin":
		*conversation = Conversation{File: transcript.File{Path: "file", Modified: s.now}, Turn: transcript.Turn{Began: s.now}}
	case "end", "final", "fail", "limit":
		conversation.Modified = s.now
		conversation.Turn.Over = true
		conversation.Turn.Final = verb == "final"
		conversation.Turn.Failed = verb == "fail" || verb == "limit"
		if verb == "limit" {
			conversation.Turn.Delay.Reason = transcript.UsageLimit
		}
	case "taken":
		s.run().apply(AnswerTaken{}, s.now)
	case "answer":
		s.run().apply(Answered{}, s.now)
	case "ask":
		conversation.Turn.Question = "May I?"
	case "child", "childless":
		conversation.SubAgents = verb == "child"
	case "crash", "quit", "reboot":
		s.dead = s.run().Owner
		if verb != "reboot" {
			s.run().apply(Exited{Crashed: verb == "crash"}, s.now)
		}
	case "resume":
		s.launch(s.dead.PID + 1)
	}
}

func TestState(t *testing.T) {
	for words, want := range map[string]port.AgentState{
		// An open turn is never idle, whatever the screen shows.
		"screen:box begin":                             port.Working,
		"screen:box begin 1h":                          port.Working,
		"screen:box begin screen:strange":              port.Working,
		"screen:box begin idle":                        port.Working,
		"screen:box begin end child":                   port.Working,
		"screen:box status:working":                    port.Working,
		"screen:box begin end screen:strange":          port.Idle,
		"screen:box begin end screen:busy":             port.Working, // some write what looks like an end before a tool call
		"screen:busy begin final":                      port.Idle,
		"screen:busy begin final 2s":                   port.Working, // in a conversation that iw has yet to find
		"screen:busy begin final child":                port.Working,
		"screen:busy begin end status:idle":            port.Idle,
		"screen:box begin status:idle":                 port.Working, // the transcript is about to catch up
		"screen:box begin status:idle 2s":              port.Idle,    // or Esc has left no line in it
		"screen:resting begin 2s":                      port.Idle,
		"screen:strange status:idle":                   port.Idle,
		"screen:strange status:blocked":                port.Blocked,
		"screen:box begin ask screen:strange":          port.Blocked,
		"screen:box begin screen:strange blocked":      port.Blocked,
		"screen:box begin blocked":                     port.Working, // the hooks have missed a denial
		"screen:box begin end status:idle screen:menu": port.Blocked,

		// A hook tells of a turn before the screen, the status file and the transcript do.
		"typed screen:box working":                     port.Working,
		"typed status:idle begin end working":          port.Working,
		"typed screen:box begin end working 2s":        port.Idle, // the hooks have missed an Esc
		"typed screen:box begin end working begin end": port.Idle,
		"typed screen:box begin end working idle":      port.Idle,

		// Without the agent's files, a screen that matches no rule is never idle.
		"screen:box screen:strange":                port.Unknown,
		"screen:box screen:strange idle":           port.Unknown,
		"screen:box screen:strange listed:idle":    port.Unknown,
		"screen:box screen:strange listed:blocked": port.Blocked,
		"screen:box screen:strange blocked":        port.Blocked,
		"screen:box blocked screen:strange":        port.Unknown,

		// A program that reads lines goes by its reports, or else by the backend.
		"screen:strange idle":                       port.Idle,
		"screen:strange listed:idle":                port.Unknown,
		"screen:strange listed:working listed:idle": port.Idle,
		"working listed:idle":                       port.Working,
	} {
		if got := tell(words).view.State; got != want {
			t.Errorf("%q: got %s, want %s", words, got, want)
		}
	}
}

func TestWhenAWaitEnds(t *testing.T) {
	for words, want := range map[string]Verdict{
		"idle":                                 Reached,
		"idle send":                            Pending,
		"idle send 5s":                         Pending,
		"idle send 11s":                        NoReaction,
		"idle send working 1h":                 Pending,
		"idle send working idle":               Reached,
		"idle send working blocked":            Blocked,
		"idle send working exited":             Gone,
		"idle send 11s send working idle 2s":   Reached,
		"idle send idle 2s":                    Reached, // it reports only the ends of its turns
		"listed:idle send listed:idle":         Reached, // nobody watched the turn
		"prompt listed:idle listed:working 1s": Pending,

		// A launch with a prompt: the first idle is only the agent coming up.
		"prompt":                           Pending,
		"prompt 11s":                       NoState,
		"prompt idle 5s":                   Pending,
		"prompt idle working idle":         Reached,
		"prompt blocked idle 5s":           Pending,
		"prompt blocked idle working idle": Reached,

		// A message behind a turn gets one of its own, or joins that one.
		"working send idle":                      Pending,
		"working send idle working":              Pending,
		"working send idle working idle":         Reached,
		"working send 1h idle 1s":                Pending,
		"working send idle 2s":                   Reached,
		"working send idle 2s send working idle": Reached,
		"working send send idle working idle":    Pending,
		"working send blocked working idle":      Pending,

		// An answer: the question that it answers no longer counts, and the next does.
		"working blocked send":              Pending,
		"working blocked send working idle": Reached,
		"working blocked send idle":         Reached,
		"working blocked send blocked":      Blocked,
		"working blocked send 11s":          Blocked,

		// By the screen and the transcript.
		"screen:box":                                          Pending, // a dialog may still come
		"screen:box 1s":                                       Reached,
		"screen:box send 11s":                                 NoReaction,
		"screen:box send screen:menu":                         Blocked,
		"screen:box send screen:busy screen:box":              Reached,
		"screen:box send begin end":                           Reached,
		"screen:box send begin screen:busy screen:box 1h":     Pending,
		"screen:box send screen:busy screen:box begin 5s":     Pending,
		"screen:box send begin fail":                          Failed,
		"screen:box send begin fail send begin end":           Reached,
		"screen:box send begin fail /send 2s":                 Reached,
		"screen:box begin send fail 2s":                       Failed, // the message joined that turn
		"screen:busy begin send final":                        Pending,
		"screen:box send screen:busy begin final":             Reached,
		"screen:box begin send end":                           Pending,
		"screen:box begin send end begin end":                 Reached,
		"screen:box begin send begin end":                     Reached,
		"screen:box send begin child end 1h":                  Pending,
		"screen:box send begin child end childless":           Pending, // its result is about to be read
		"screen:box send begin child end childless begin end": Reached,
		"screen:box /send 1s":                                 Pending,
		"screen:box /send 2s":                                 Reached,
		"screen:box send status:working status:idle":          Pending, // the answer is not in the transcript yet
		"prompt local screen:busy screen:box 5s":              Pending, // it was busy starting up
		"prompt local screen:busy 6s screen:box":              Reached, // it is set to write none
		"prompt screen:trust screen:box 5s":                   Pending,

		// Hooks may tell of a turn, or of its end, before the transcript has the message.
		"typed screen:box file send working":                Pending,
		"typed screen:box file send working 5s 5s":          Pending,
		"typed screen:box file send working idle 5s":        Pending, // SessionStart has come late
		"typed screen:box file idle send idle 5s":           Pending,
		"typed screen:box file send working idle begin":     Pending,
		"typed screen:box file send working idle 30s":       Reached, // it is set to write none
		"typed screen:box file send working note idle":      Pending, // a late line of the previous turn
		"typed screen:box file send working idle note":      Pending,
		"typed screen:box file send working note idle 2s":   Reached, // a hook of the user's has refused the message
		"typed screen:box file send note working idle 5s":   Pending,
		"typed screen:box file send working begin end idle": Reached,
		"typed screen:box file send begin working end idle": Reached,
		"typed screen:box begin send end idle 2s":           Reached, // the message joined that turn
		"screen:box idle send begin end file":               Reached, // the user has cleared the conversation
		"typed screen:box send working idle":                Reached,

		// They may even do so before there is a transcript, which alone tells of a failure.
		"typed status:idle send working idle":            Pending,
		"typed status:idle send working idle begin fail": Failed,
		"typed status:idle send working idle 2s":         Reached, // it is set to write none

		// A hook of the user's refuses a command, whose turn then has no end in the transcript.
		"screen:box /send begin screen:refused 2s 2s": Failed,
		"screen:box /send begin screen:resting 2s 2s": Pending,

		// A status file tells of a question before the screen does, and of its end after.
		"screen:box send status:blocked":                  Pending,
		"screen:box send status:blocked screen:menu":      Blocked,
		"screen:box send status:blocked 2s":               Blocked,
		"screen:menu status:blocked 1h answer screen:box": Pending,

		// A turn that was cut short stays so until the next message.
		"working crash resume idle":                        Interrupted,
		"working blocked reboot resume idle":               Interrupted,
		"working reboot resume idle reboot resume idle":    Interrupted,
		"working reboot resume idle send working idle":     Reached,
		"working reboot resume prompt idle working idle":   Reached,
		"working idle reboot resume idle":                  Reached,
		"working quit resume idle":                         Reached,
		"reboot begin resume screen:box 1s":                Interrupted, // only the transcript knows
		"screen:box begin reboot resume end 1s":            Interrupted, // the resumed agent closes the old turn
		"screen:box begin status:idle 2s quit resume 1s":   Reached,     // the user had pressed Esc
		"screen:box begin reboot resume 1s send begin end": Reached,
		"screen:box begin fail reboot resume 1s":           Reached,
	} {
		s := tell(words)
		if got := s.view.Judge(nil, s.now, patience); got != want {
			t.Errorf("%q: %s, want %s", words, got, want)
		}
	}
}

func TestAWaitForOtherStates(t *testing.T) {
	for _, c := range []struct {
		words string
		until port.AgentState
		want  Verdict
	}{
		{"idle send exited", port.Exited, Reached},
		{"idle send 11s", port.Exited, Pending},
		{"prompt 11s", port.Exited, Pending},
		{"idle 1h", port.Blocked, Pending},
		{"working blocked", port.Blocked, Reached},
		{"working blocked 1h", port.Idle, Pending},
		{"working blocked working idle", port.Idle, Reached},
		{"working blocked crash", port.Idle, Gone},
	} {
		s := tell(c.words)
		if got := s.view.Judge([]port.AgentState{c.until}, s.now, patience); got != c.want {
			t.Errorf("%q until %s: %s, want %s", c.words, c.until, got, c.want)
		}
	}
}

func TestWhenAMessageMayGo(t *testing.T) {
	for words, want := range map[string]bool{
		"": false, "11s": true, "idle": true, "prompt idle": false, "prompt idle working": true, "idle send": false, "idle send 2s": true,
		"begin screen:title": false, "begin screen:title 2s": true, "begin screen:title screen:menu": false,
		"begin screen:menu": false, "begin screen:menu 1s": true,
		"begin screen:menu 1h answer taken screen:menu": false, "begin screen:menu 1h answer taken screen:menu 1s": true,
		"prompt screen:trust 1h screen:box": false, "prompt screen:trust 1h screen:strange": false,
		"screen:bare 2s": true, "resumed screen:bare 2s": false, "resumed screen:bare 2s screen:box": true, "resumed screen:bare 11s": true,
		"local resumed screen:bare 2s screen:hook": false, "local resumed screen:hook 2s screen:box 1s": true,
		"screen:trust": false, "screen:trust 1s": true, "status:idle 5s": false, "status:idle screen:box 1s": true,
	} {
		if s := tell(words); s.view.ReadyForMessage(s.now, patience) != want {
			t.Errorf("%q: want %v", words, want)
		}
	}
}

func TestWhenAnAgentIsBusy(t *testing.T) {
	const (
		sent   = "has just been sent a message"
		inTurn = "screen:box 2s send screen:busy"
	)
	for words, want := range map[string]string{
		"screen:box 2s": "", "screen:box 2s /send": "", "screen:box 2s send crash": "",
		"screen:box 2s send": sent, inTurn + " screen:box 5s send 9s": sent, inTurn + " screen:box 5s send 11s": "",
		inTurn + " 1h": "is working", inTurn + " screen:menu 1h": "is blocked", inTurn + " screen:box": "",
		// A message that was sent during a turn.
		inTurn + " send screen:box": sent, inTurn + " send screen:box 5s": "",
		// The prompt of an agent that is starting up.
		"prompt": sent, "prompt 50s": sent, "prompt screen:box 50s": sent, "prompt 61s": "", "prompt quit": "",
		"screen:box 2s send 50s": sent, "screen:box 2s send 61s": "",
		// An agent that shows no state.
		"1s send": sent, "1s send 61s": "", "prompt 2s send 50s": sent,
	} {
		s := tell(words)
		if got := s.view.BusyReason(s.now, patience); got != want || s.view.MayBeInTurn(s.now, patience) != (want != "") {
			t.Errorf("%q: got %q, want %q", words, got, want)
		}
	}
}

func TestWhenAnAnswerIsStillToBeWritten(t *testing.T) {
	const slowTurn = "local prompt screen:busy 6s screen:resting"
	for words, want := range map[string]bool{
		slowTurn: true, slowTurn + " 5s": false, "local screen:box": false, "prompt begin screen:busy": false,
		"prompt begin screen:resting 3s": true, "prompt begin screen:resting 3s end": false,
		"typed status:idle working idle": true, "typed status:idle working idle 5s": false,
		"typed screen:box working idle": false,
	} {
		s := tell(words)
		if s.run().Launched {
			s.view.Run.Globs = []string{"*.jsonl"}
		}
		if s.view.AwaitsTranscript() != want {
			t.Errorf("%q: want %v", words, want)
		}
	}
}

func TestWhichAgentsAreUnderstood(t *testing.T) {
	for words, want := range map[string]bool{
		"1h": false, "listed:idle": false, "listed:working listed:idle": false, "idle": true, "screen:box": true,
	} {
		if tell(words).view.Understood() != want {
			t.Errorf("%q: want %v", words, want)
		}
	}
}

func TestDelays(t *testing.T) {
	for words, want := range map[string]transcript.Reason{
		"screen:box begin screen:retry":            transcript.Retry,
		"screen:box begin screen:retry screen:box": "",
		"screen:box begin limit":                   transcript.UsageLimit,
		"screen:box begin limit send":              "",
	} {
		if got := tell(words).view.Delay.Reason; got != want {
			t.Errorf("%q: got %q", words, got)
		}
	}
}

func TestAnOldObservationChangesNothingAndEndsNoWait(t *testing.T) {
	working := tell("screen:box send begin")
	failed := tell("screen:box send begin fail")
	system := System{Alive: func(proc.ID) bool { return true }, Now: failed.now}
	view := failed.record.Views([]port.Pane{{ID: "p"}}, Observations{"p": working.seen}, system)[0]
	if view.Run.State != failed.run().State || view.Judge(nil, failed.now, patience) != Pending {
		t.Errorf("got %+v", view.Run.State)
	}
}

func TestAMessageThatWasNotSentIsNotWaitedFor(t *testing.T) {
	s := tell("working idle")
	before := s.run().State
	if after := Apply(Apply(before, Sent{}, s.now), NotSent{before}, s.now); after != before {
		t.Errorf("got %+v", after)
	}
}

func TestAnIssueShowsItsMostUrgentAgent(t *testing.T) {
	views := []View{{State: port.Idle}, {State: port.Idle, Unseen: true}, {State: port.Idle, Interrupted: true}, {State: port.Working}, {State: port.Blocked}}
	for n, want := range views {
		if got := MostUrgent(append(views[:n+1:n+1], View{Kind: "last", State: port.Idle})); got.Kind != "" || got.State != want.State || got.Unseen != want.Unseen {
			t.Errorf("among the first %d: %+v", n+1, got)
		}
	}
}
