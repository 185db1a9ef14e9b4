package talk

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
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
		"a report": func(d *desk) { d.printReport(agent.ForProgram) },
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
	leastLikelyFirst := []agent.Occasion{agent.ForProgram, agent.InPassing, agent.OnRequest}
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
				if approved := robot.chosen != nil; approved != (laterRank >= earlierRank) {
					t.Errorf("%v; the robot is %+v", err, robot)
				}
			})
		}
	}
}

func TestAWaitDoesNotReplaceAQuestionThatWasShownOnRequest(t *testing.T) {
	d := newDesk(t)
	d.note(d.launch("robot", "p"), agent.Shown{Fingerprint: agent.Fingerprint("Allow ls?"), How: agent.OnRequest})
	robot := &d.backend.robot
	robot.ask("Allow rm?")
	_, _ = d.wait(WaitRequest{})
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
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
	for _, own := range []agent.Occasion{agent.OnRequest, agent.InPassing} {
		for _, others := range []agent.Occasion{agent.OnRequest, agent.InPassing} {
			t.Run(string(own+"/"+others), func(t *testing.T) {
				d := newDesk(t)
				d.launch("robot", "p")
				d.launch("second", "q", port.Working)
				show := func(name, text string, how agent.Occasion) {
					a, err := awaitAgent(t.Context(), d.p, d.Caller(), d.issue, Target{Agent: name}, func(addressee) bool { return true })
					d.must(err)
					d.must(a.noteShown(t.Context(), &screen.Question{Text: text}, how))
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
	d.note(other, agent.Shown{Fingerprint: agent.Fingerprint("Allow ls?"), How: agent.InPassing})
	if _, err := d.answer(AnswerRequest{Choice: "yes"}); codeOf(err) != codeQuestionChanged || robot.chosen != nil {
		t.Errorf("%v; the robot is %+v", err, robot)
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
	d.note(other, agent.Shown{Fingerprint: agent.Fingerprint("Allow ls?")})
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
