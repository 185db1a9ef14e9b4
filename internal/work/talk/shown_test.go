package talk

import (
	"errors"
	"slices"
	"strings"
	"syscall"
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
		"a report": func(d *desk) { d.printReport(agent.InPassing) },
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
func (d *desk) printReport(how agent.Occasion) {
	screen, err := Read(d.t.Context(), d.p, d.issue, ReadRequest{Lines: 10})
	d.must(err)
	d.must(NotePrinted(d.t.Context(), d.p, d.issue, screen.Agent, how))
}

func TestAQuestionReplacesOnlyOneThatTheUserIsNoMoreLikelyToHaveRead(t *testing.T) {
	t.Parallel()
	leastLikelyFirst := []agent.Occasion{agent.InPassing, agent.InScript, agent.OnTerminal, agent.OnRequest}
	for earlierRank, earlier := range leastLikelyFirst {
		for laterRank, later := range leastLikelyFirst {
			t.Run(string(earlier+"/"+later), func(t *testing.T) {
				d := newDesk(t)
				d.launch("robot", "p")
				robot := &d.backend.robot
				robot.ask("Allow ls?")
				d.printReport(earlier)
				robot.ask("Allow rm?")
				d.printReport(later)
				_, err := d.answer(AnswerRequest{Choice: "yes"})
				if approved := robot.chosen != nil; approved != (laterRank >= earlierRank && later != agent.InPassing) {
					t.Errorf("%v; the robot is %+v", err, robot)
				}
			})
		}
	}
}

func TestAProgramDoesNotReplaceAQuestionThatAnotherJobHasRead(t *testing.T) {
	t.Parallel()
	inBackground := []agent.Occasion{agent.InPassing, agent.InScript}
	for _, ours := range inBackground {
		for _, theirs := range inBackground {
			for order, weReadFirst := range map[string]bool{"after us": true, "alone": false} {
				t.Run(string(ours+"/"+theirs)+"/"+order, func(t *testing.T) {
					d := newDesk(t)
					owner := d.launch("robot", "p")
					robot := &d.backend.robot
					robot.ask("Allow ls?")
					if weReadFirst {
						d.printReport(ours)
					}
					d.note(owner, agent.Shown{Question: agent.Fingerprint("Allow ls?"), How: theirs, Job: syscall.Getpgrp() + 1})
					robot.ask("Allow rm?")
					d.printReport(ours)
					if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
						t.Errorf("%v; the robot is %+v", err, robot)
					}
				})
			}
		}
	}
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
	if err := a.pressKeys(t.Context(), d.Caller(), []port.Key{port.KeyEnter}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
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

func TestATerminalDoesNotReplaceAQuestionThatAnotherHasShown(t *testing.T) {
	t.Parallel()
	for name, alsoHere := range map[string]bool{"only there": false, "here too": true} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			owner := d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			shown, err := Read(t.Context(), d.p, d.issue, ReadRequest{Lines: 10})
			d.must(err)
			if alsoHere {
				d.printReport(agent.OnTerminal)
			}
			elsewhere := shownHere(shown.Agent.Question.ID, agent.OnTerminal)
			elsewhere.Terminal++
			d.note(owner, elsewhere)

			robot.ask("Allow rm?")
			d.printReport(agent.OnTerminal)
			d.User.Present = true
			if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestNeitherOfTwoQuestionsIsApprovedIfTheUserMayMeanEither(t *testing.T) {
	t.Parallel()
	for _, open := range []string{"Allow rm?", "Allow ls?"} {
		t.Run(open, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			for _, text := range []string{"Allow rm?", "Allow ls?"} {
				robot.ask(text)
				d.printReport(agent.InPassing)
			}
			robot.ask(open)
			if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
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

func TestAScriptsAnswerDoesNotChangeWhichQuestionAPersonMeans(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ read, printedLater agent.Occasion }{
		"the dashboard":       {agent.OnDashboard, agent.InScript},
		"iw status":           {agent.OnTerminal, agent.OnRequest},
		"a loop of iw status": {agent.OnPersonsRequest, agent.OnTerminal},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			d.printReport(c.read)
			_, err := d.answer(AnswerRequest{Choice: "no"})
			d.must(err)
			robot.ask("Allow rm?")
			d.printReport(c.printedLater)

			d.User.Present = true
			if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || slices.Contains(robot.chosen, "Once") {
				t.Fatalf("%v; the robot is %+v", err, robot)
			}
			_, err = d.answer(AnswerRequest{Choice: "yes"})
			d.must(err)
		})
	}
}

func TestAScriptsLookDoesNotTurnAPersonsAnswerToAnotherAgent(t *testing.T) {
	d := newDesk(t)
	other := d.launch("second", "q", port.Working)
	d.note(other, agent.Shown{Question: agent.Fingerprint("Allow ls?"), How: agent.OnPersonsRequest})
	d.launch("robot", "p")
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	_, err := d.answer(AnswerRequest{})
	d.must(err)

	d.User.Present = true
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Fatalf("%v; the robot is %+v", err, robot)
	}
	_, err = d.answer(AnswerRequest{Choice: "yes"})
	d.must(err)
}

func TestAProgramDoesNotTurnAnAnswerToAnotherAgent(t *testing.T) {
	d := newDesk(t)
	other := d.launch("second", "q", port.Working)
	d.note(other, agent.Shown{Question: agent.Fingerprint("Allow ls?"), How: agent.InPassing, Job: syscall.Getpgrp()})
	d.launch("robot", "p")
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	_, _ = d.wait(WaitRequest{})
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestAWaitDoesNotReplaceAQuestionThatWasShownOnRequest(t *testing.T) {
	d := newDesk(t)
	d.note(d.launch("robot", "p"), agent.Shown{Question: agent.Fingerprint("Allow ls?"), How: agent.OnRequest})
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	_, _ = d.wait(WaitRequest{})
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
	}
}

func TestOnlyAPersonsWaitReplacesAQuestionThatWasShownOnATerminal(t *testing.T) {
	t.Parallel()
	for name, present := range map[string]bool{"a person": true, "a script": false} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.User.Present = present
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask("Allow ls?")
			d.printReport(agent.OnTerminal)
			robot.ask("Allow rm?")
			_, _ = d.wait(WaitRequest{})
			_, err := d.answer(AnswerRequest{Choice: "yes"})
			if approved := robot.chosen != nil; approved != present {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
	}
}

func TestAQuestionIsTheSameIfItHasTheSameWords(t *testing.T) {
	t.Parallel()
	for second, same := range map[string]bool{"Allow rm   ./build?": true, "Allow rm . /build?": false, "Allow rm./build?": false} {
		t.Run(second, func(t *testing.T) {
			d := newDesk(t)
			first := &screen.Question{Text: "Allow rm ./build?"}
			if first.Same(&screen.Question{Text: second}) != same {
				t.Errorf("Same is not %v", same)
			}
			d.launch("robot", "p")
			robot := &d.backend.robot
			robot.ask(first.Text)
			d.printReport(agent.OnRequest)
			robot.ask(second)
			_, err := d.answer(AnswerRequest{Choice: "yes"})
			if approved := robot.chosen != nil; approved != same {
				t.Errorf("%v; the robot is %+v", err, robot)
			}
		})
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
			d.printReport(agent.OnRequest)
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

func TestEachAgentKeepsTheQuestionThatWasShownOfIt(t *testing.T) {
	t.Parallel()
	for _, own := range []agent.Occasion{agent.OnRequest, agent.OnTerminal} {
		for _, others := range []agent.Occasion{agent.OnRequest, agent.OnTerminal} {
			t.Run(string(own+"/"+others), func(t *testing.T) {
				d := newDesk(t)
				d.launch("robot", "p")
				d.launch("second", "q", port.Working)
				show := func(name, text string, how agent.Occasion) {
					a, err := awaitAgent(t.Context(), d.p, d.Caller(), d.issue, Target{Agent: name}, func(addressee) bool { return true })
					d.must(err)
					d.must(a.remember(t.Context(), agent.Fingerprint(text), how))
				}
				show("second", "Allow cp?", others)
				show("robot", "Allow ls?", own)
				show("second", "Allow mv?", others)
				robot := &d.backend.robot
				robot.ask("Allow rm?")
				if _, err := d.answer(AnswerRequest{Choice: "yes", Target: Target{Agent: "robot"}}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
					t.Errorf("%v; the robot is %+v", err, robot)
				}
			})
		}
	}
}

func TestAnAnswerIsRefusedIfItMayMeanEitherOfTwoAgents(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	other := d.launch("second", "q", port.Working)
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	_, err := d.answer(AnswerRequest{})
	d.must(err)
	d.note(other, agent.Shown{Question: agent.Fingerprint("Allow ls?"), How: agent.OnTerminal})
	_, err = d.answer(AnswerRequest{Choice: "yes"})
	if codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Fatalf("%v; the robot is %+v", err, robot)
	}
	if !strings.Contains(err.Error(), "would go to robot") {
		t.Errorf("the error does not name the agent: %v", err)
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

func TestAnAnswerDoesNotGoToAnotherAgentThanTheOneThatWasShown(t *testing.T) {
	d := newDesk(t)
	other := d.launch("second", "q", port.Working, port.Blocked)
	d.note(other, agent.Shown{Question: agent.Fingerprint("Allow ls?")})
	d.launch("robot", "p")
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Fatalf("%v; the robot is %+v", err, robot)
	}
	// The error has shown this agent's question, which supersedes the other's.
	for range 2 {
		_, err := d.answer(AnswerRequest{Choice: "yes"})
		d.must(err)
		robot.ask("Allow cp?")
	}
}
