package talk

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

func TestAnAnswerGoesOnlyToTheQuestionThatWasShown(t *testing.T) {
	t.Parallel()
	for name, show := range map[string]func(*desk){
		"answer":           func(d *desk) { _, _ = d.answer(AnswerRequest{}) },
		"a refused answer": func(d *desk) { _, _ = d.answer(AnswerRequest{Choice: "9"}) },
		"wait":             func(d *desk) { _, _ = d.wait(WaitRequest{}) },
		"a wait's report": func(d *desk) {
			_, _ = d.wait(WaitRequest{Until: []port.AgentState{port.Blocked}, PrintsReport: true})
		},
		"a report": func(d *desk) { d.printReport() },
		"send":     func(d *desk) { _, _ = d.send(SendRequest{Text: "hello"}) },
		"a launch": func(d *desk) {
			AwaitStart(d.t.Context(), d.p, d.Caller(), []*project.Checkout{d.issue})
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			show(d)
			robot.ask("Allow rm?")
			if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
				t.Fatalf("%v; the robot is %+v", err, robot)
			}
			// The error has shown the new one.
			if result, err := d.answer(AnswerRequest{Choice: "no"}); err != nil || result.Choice.Label != "Never" {
				t.Errorf("%v: %+v", err, result)
			}
		})
	}
}

// printReport stands for a command such as iw status.
func (d *desk) printReport() {
	screen, err := Read(d.t.Context(), d.p, d.issue, ReadRequest{Lines: 10})
	d.must(err)
	d.must(NotePrinted(d.t.Context(), d.Caller(), d.issue, screen.Agent))
}

// printed stands for a question of the agent of this name, which iw has printed to the desk's caller.
func (d *desk) printed(name, text string) {
	question := agent.Asked{Agent: name, ID: agent.Fingerprint(text)}
	d.must(d.issue.AgentDir().NotePrinted(d.t.Context(), question, readerOf(d.Caller()), false))
}

func TestNeitherAChoiceNorKeysApproveAQuestionThatHasReplacedTheShownOne(t *testing.T) {
	t.Parallel()
	for name, req := range map[string]AnswerRequest{"yes": {Choice: "yes"}, "Enter": {Keys: []port.Key{port.KeyEnter}}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.User.Present = true
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			d.printReport()
			robot.ask("Allow rm?")
			d.printReport() // as a shell loop would
			if _, err := d.answer(req); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
				t.Fatalf("%v; the robot is %+v", err, robot)
			}
			if _, err := d.answer(req); err != nil || !slices.Equal(robot.chosen, []string{"Once"}) {
				t.Errorf("the repeat: %v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestKeysWaitForASecondTryIfAnUnreadableQuestionMayHaveReplacedTheShownOne(t *testing.T) {
	d := newDesk(t)
	d.launch("liner", "p", port.Working, port.Blocked)
	d.printed("liner", "Allow ls?")
	enter := AnswerRequest{Keys: []port.Key{port.KeyEnter}}
	if _, err := d.answer(enter); codeOf(err) != codeQuestionChanged {
		t.Fatalf("the first try gave %v", err)
	}
	_, err := d.answer(enter)
	d.must(err)
}

func TestKeysThatAnswerNothingLeaveTheShownQuestionRemembered(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	d.printed("robot", "Allow ls?")
	_, err := d.answer(AnswerRequest{Keys: []port.Key{port.KeyDown}})
	d.must(err)
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestAMessageForgetsWhatItsSenderWasShown(t *testing.T) {
	d := newDesk(t)
	d.User.Present = true
	d.launch("robot", "p")
	d.printed("robot", "Allow ls?")
	_, err := d.send(SendRequest{Text: "hello"})
	d.must(err)
	d.backend.ask("Allow rm?")
	_, err = d.answer(AnswerRequest{Choice: "yes"})
	d.must(err)
}

func TestAnAnswerThatNamesItsQuestionGoesToNoOther(t *testing.T) {
	t.Parallel()
	for name, req := range map[string]AnswerRequest{"yes": {Choice: "yes"}, "Enter": {Keys: []port.Key{port.KeyEnter}}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			look := func(text string) string {
				robot.ask(text)
				shown, err := d.answer(AnswerRequest{})
				d.must(err)
				if !strings.Contains(shown.Hint, "--to "+shown.Question.ID+" ") {
					t.Errorf("the hint does not name the question: %s", shown.Hint)
				}
				return shown.Question.ID
			}
			req.To = look("Allow ls?")
			look("Allow rm?")
			for range 2 { // a repeat does not get through either
				if _, err := d.answer(req); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
					t.Fatalf("%v; the robot is %+v", err, robot)
				}
			}
			// What iw has printed last does not count.
			robot.ask("Allow ls?")
			if _, err := d.answer(req); err != nil || !slices.Equal(robot.chosen, []string{"Once"}) {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestKeysApproveNoQuestionThatGrowsBeforeTheFirstOfThem(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	robot := &d.backend.robot
	robot.ask("Allow ls?")
	a, err := awaitQuestion(t.Context(), d.p, d.Caller(), d.issue, AnswerRequest{})
	d.must(err)
	robot.growsAt = robot.events + 1
	if err := a.pressKeys(t.Context(), d.Caller(), AnswerRequest{Keys: []port.Key{port.KeyEnter}}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestAHintReachesTheAgentThatItIsAbout(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	d.launch("liner", "q", port.Working, port.Blocked)
	robot := &d.backend.robot
	robot.ask("Allow ls?")
	shown, err := d.answer(AnswerRequest{Target: Target{Agent: "robot"}})
	d.must(err)
	robot.lose = 1
	_, notTaken := d.answer(AnswerRequest{Choice: "yes", To: shown.Question.ID})
	_, notSent := d.send(SendRequest{Text: "hello", Target: Target{Agent: "liner"}})
	for command, err := range map[string]error{
		"iw read A-1 --agent robot":                           notTaken,
		"iw answer A-1 --to " + shown.Question.ID + " --keys": notTaken,
		"iw send A-1 --agent liner --force":                   notSent,
	} {
		if failure, ok := errors.AsType[*fault.Error](err); !ok || !strings.Contains(failure.Hint, command) {
			t.Errorf("no hint of %q: %+v", command, failure)
		}
	}
}

func TestOnlyAPersonsAnswerForgetsWhatAPersonHasRead(t *testing.T) {
	t.Parallel()
	for name, byPerson := range map[string]bool{"a person": true, "a script": false} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			d.User.Present = true
			_, err := d.answer(AnswerRequest{})
			d.must(err)
			d.User.Present = byPerson
			_, err = d.answer(AnswerRequest{Choice: "no"})
			d.must(err)

			robot.ask("Allow rm?")
			d.User.Present = true
			_, err = d.answer(AnswerRequest{Choice: "yes"})
			if approved := slices.Contains(robot.chosen, "Once"); approved != byPerson {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
			// Either way, the person can go on.
			robot.ask("Allow rm?")
			_, err = d.answer(AnswerRequest{Choice: "yes"})
			d.must(err)
		})
	}
}

func TestAQuestionIsTheSameOnlyIfItsSpacesAndLineBreaksAreToo(t *testing.T) {
	t.Parallel()
	for second, same := range map[string]bool{
		"Allow rm ./build?": true, "Allow rm  ./build?": false, "Allow rm\n./build?": false, "Allow rm . /build?": false, "Allow rm./build?": false,
	} {
		first, other := &screen.Question{Text: "Allow rm ./build?"}, &screen.Question{Text: second}
		sameID := asker{}.quote(first).ID == asker{}.quote(other).ID
		if first.Same(other) != same || sameID != same {
			t.Errorf("for %q, Same is %v, and the same ID is %v", second, first.Same(other), sameID)
		}
	}
}

func TestKeysForgetAQuestionOnlyIfTheyEndIt(t *testing.T) {
	t.Parallel()
	for key, ends := range map[port.Key]bool{port.KeyDown: false, "x": false, port.KeyEsc: true} {
		t.Run(string(key), func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			d.printReport()
			_, err := d.answer(AnswerRequest{Keys: []port.Key{key}})
			d.must(err)
			robot.ask("Allow rm?")
			_, err = d.answer(AnswerRequest{Choice: "yes"})
			if approved := slices.Contains(robot.chosen, "Once"); approved != ends {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestAWaitThatPrintsNoQuestionShowsNone(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	robot := &d.backend.robot
	robot.ask("Allow ls?")
	_, _ = d.wait(WaitRequest{})
	robot.ask("Allow rm?")
	_, err := d.wait(WaitRequest{Until: []port.AgentState{port.Blocked}})
	d.must(err)
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestAnAnswerThatNamesItsAgentIsHeldToThatAgentsQuestionAlone(t *testing.T) {
	t.Parallel()
	for open, approves := range map[string]bool{"Allow ls?": true, "Allow rm?": false} {
		t.Run(open, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			d.printReport()
			d.launch("second", "q", port.Working)
			d.printed("second", "Allow cp?")
			robot.ask(open)
			_, err := d.answer(AnswerRequest{Choice: "yes", Target: Target{Agent: "robot"}})
			if approved := robot.chosen != nil; approved != approves {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestAnAnswerIsRefusedIfItMayMeanEitherOfTwoAgents(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	d.launch("second", "q", port.Working)
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	_, err := d.answer(AnswerRequest{})
	d.must(err)
	d.printed("second", "Allow ls?")
	_, err = d.answer(AnswerRequest{Choice: "yes"})
	if codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Fatalf("%v; the robot is %+v", err, robot)
	}
	if !strings.Contains(err.Error(), "would go to robot") {
		t.Errorf("the error does not name the agent: %v", err)
	}
	// The error has shown this agent's question.
	_, err = d.answer(AnswerRequest{Choice: "yes"})
	d.must(err)
}

func TestTheQuestionOfAnAgentThatHasExitedStopsOneAnswer(t *testing.T) {
	d := newDesk(t)
	d.printed("gone", "Allow ls?")
	d.launch("robot", "p")
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Fatalf("%v; the robot is %+v", err, robot)
	}
	for range 2 {
		_, err := d.answer(AnswerRequest{Choice: "yes"})
		d.must(err)
		robot.ask("Allow cp?")
	}
}

func TestAnAnswerDoesNotWaitForAQuestionToApprove(t *testing.T) {
	d := newDesk(t)
	d.note(d.launch("robot", "p"), agent.Sent{})
	robot := &d.backend.robot
	robot.asksAt = 2
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestNothingApprovesAQuestionThatCameAfterTheCommand(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		req    AnswerRequest
		chosen []string
	}{
		"yes":   {req: AnswerRequest{Choice: "yes"}},
		"Enter": {req: AnswerRequest{Keys: []port.Key{port.KeyEnter}}},
		"Esc":   {req: AnswerRequest{Keys: []port.Key{port.KeyEsc}}, chosen: []string{"closed"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			robot.asksAt = 2
			_, err := d.answer(c.req)
			if !slices.Equal(robot.chosen, c.chosen) || (codeOf(err) == codeQuestionChanged) != (c.chosen == nil) {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}
