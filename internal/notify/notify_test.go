package notify

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/event"
)

func TestWhichEventsNeedTheUser(t *testing.T) {
	t.Parallel()
	for want, events := range map[Kind][]event.Event{
		Blocked:  {event.Asked{}},
		Finished: {event.TurnEnded{}},
		Failed:   {event.TurnEnded{Failed: true}},
		Exited:   {event.Exited{}},
		Ready:    {event.Ready{}},
		Parked:   {event.Parked{}},
		Merged:   {event.Merged{}},
		"": {
			event.TurnEnded{UnderRun: true}, event.TurnEnded{Failed: true, UnderRun: true}, event.Exited{UnderRun: true},
			event.TurnEnded{Interrupted: true}, event.TurnEnded{Exited: true}, event.Merged{Already: true}, event.Started{}, event.Answered{},
		},
	} {
		for _, e := range events {
			if notice, needed := Of(e); needed != (want != "") || (needed && notice.Kind != want) {
				t.Errorf("%#v gave %q and %v, want %q", e, notice.Kind, needed, want)
			}
		}
	}
}

func TestAMessageIsOneShortCleanLine(t *testing.T) {
	t.Parallel()
	for question, want := range map[string]string{
		"":                        "robot is waiting for an answer",
		"Run\n  rm\x00\x1b[31m ?": "robot is waiting for an answer: Run rm??[31m ?",
		strings.Repeat("ž", 999):  "robot is waiting for an answer: " + strings.Repeat("ž", 267) + "…",
	} {
		if notice, _ := Of(event.Asked{Agent: "robot", Question: question}); notice.Message != want {
			t.Errorf("got %q, want %q", notice.Message, want)
		}
	}
}
