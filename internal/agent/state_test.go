package agent

import (
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/port"
)

func TestStateBehindAScreenThatMatchesNoRule(t *testing.T) {
	now := time.Now()
	unmatched := Sight{Taken: now, HasRules: true}
	for name, c := range map[string]struct {
		evidence Evidence
		want     port.AgentState
	}{
		"a line reader's report":     {Evidence{Run{Started: now, Reported: true}, port.Idle, unmatched}, port.Idle},
		"the backend's default":      {Evidence{Run{Started: now}, port.Idle, unmatched}, port.Unknown},
		"its word after a turn":      {Evidence{Run{Started: now, Finished: now}, port.Idle, unmatched}, port.Idle},
		"a hook during the start":    {Evidence{Run{Started: now, Reported: true}, port.Idle, Sight{Taken: now, HasRules: true, FullScreen: true}}, port.Unknown},
		"a new dialog":               {Evidence{Run{Recognised: true, Reported: true, Report: port.Idle}, port.Idle, unmatched}, port.Unknown},
		"one that the backend knows": {Evidence{Run{Recognised: true}, port.Blocked, unmatched}, port.Blocked},
		"nobody looked":              {Evidence{Run{Recognised: true, State: port.Blocked}, port.Idle, Sight{}}, port.Blocked},
	} {
		if got := c.evidence.State(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// replayScreens applies events a tenth of a second apart, and looks after each. A state is
// what the screen shows from then on; begin, end, fail and child are written to the
// transcripts; text is a message, and /text a command; a duration is a pause.
func replayScreens(events string) (View, time.Time) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	run := Run{Pane: "p", Kind: "robot", State: port.Unknown, Started: now.Add(-time.Hour)}
	screens := map[string]screen.Reading{"idle": {HasInput: true}, "working": {Working: true}, "blocked": {Question: &screen.Question{}}}
	sight := Sight{HasRules: true}
	var view View
	for event := range strings.FieldsSeq(events) {
		pause, _ := time.ParseDuration(event)
		now = now.Add(100*time.Millisecond + pause)
		conversation := &sight.Conversation
		switch event {
		case "idle", "working", "blocked":
			sight.Screen = screens[event]
		case "begin":
			*conversation = Conversation{}
			conversation.Path = "file"
			conversation.Turn.Began = now
		case "end", "fail":
			conversation.Modified = now
			conversation.Turn.Over = true
			conversation.Turn.Failed = event == "fail"
		case "child":
			conversation.SubAgents = true
		case "text", "/text":
			run.RecordMessage(now)
			run.RecordTaken(event, now)
		}
		sight.Taken = now
		view = View{Pane: "p", State: port.Unknown, Run: &run}.with(sight, time.Time{})
		run.RecordScreen(view.State, sight, true)
		view.Since = run.Since
	}
	return view, now
}

func TestAPromptIsDueAgainAfterARestartForTrust(t *testing.T) {
	now := time.Now()
	run := Run{Started: now, Globs: []string{"*"}}
	run.RecordMessage(now)
	var sight Sight
	sight.Conversation.Path = "file"
	look := func(shown screen.Reading, begins bool) {
		now = now.Add(time.Second)
		sight.Taken = now
		sight.Screen = shown
		if begins {
			sight.Conversation.Turn.Began = now
		}
		run.RecordScreen(shown.State(), sight, true)
	}
	look(screen.Reading{Question: &screen.Question{Trust: true}}, true)
	look(screen.Reading{Restarting: true}, false)
	look(screen.Reading{Restarting: true, Working: true}, true)
	for _, shown := range []screen.Reading{{Restarting: true}, {HasInput: true}, {Working: true}, {HasInput: true}} {
		look(shown, false)
	}
	if !run.Turn.Unanswered {
		t.Error("the turn from before the restart counts")
	}
	look(screen.Reading{Working: true}, true)
	if run.Turn.Unanswered || run.Turn.Owed != 0 {
		t.Errorf("after its own turn: %+v", run.Turn)
	}
}

func TestATrustDialogIsGivenAMomentBeforeItsAnswer(t *testing.T) {
	now := time.Now()
	shown := screen.Reading{Question: &screen.Question{Trust: true}}
	v := View{State: port.Blocked, ByScreen: true, Run: &Run{Started: now, Learnt: now}, Sight: Sight{Screen: shown}}
	if v.ReadyForMessage(now, time.Minute) || !v.ReadyForMessage(now.Add(startUpLag), time.Minute) {
		t.Error("it is ready too soon, or too late")
	}
}

func TestWhenAWaitByTheScreenEnds(t *testing.T) {
	for events, want := range map[string]Verdict{
		"idle text 5s":                                  Pending,
		"idle text 11s":                                 NoReaction,
		"idle text blocked":                             Blocked,
		"idle text begin working end idle":              Reached,
		"idle text begin end":                           Reached,
		"idle text working idle":                        Reached,
		"idle text begin 3s":                            Pending, // the screen is slow
		"idle text begin working idle":                  Pending, // the transcript is
		"idle text begin working idle 4s":               Reached, // or Esc has left no trace in it
		"idle text begin working idle fail":             Failed,
		"idle text begin fail text begin end":           Reached,
		"idle text begin fail /text 2s":                 Reached,
		"idle text begin working child end idle 1h":     Pending,
		"idle text begin working end 5s idle":           Pending, // a sub-agent's result is about to be read
		"idle text begin working end 5s idle begin end": Reached,
		"idle text working idle begin 5s":               Pending, // what it was busy with was not this turn
		"idle /text 1s":                                 Pending,
		"idle /text 2s":                                 Reached,
		"idle /text blocked":                            Blocked,
		"begin working text end idle":                   Pending,
		"begin working text end idle begin end":         Reached,
	} {
		view, now := replayScreens(events)
		if got := view.Judge([]port.AgentState{port.Idle}, now, patience); got != want {
			t.Errorf("%q: verdict %d, want %d", events, got, want)
		}
	}
}
