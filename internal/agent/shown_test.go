package agent

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// readers are two people and three scripts. "pipe" runs on ann's terminal. Inside a container, the
// session and the job of a process can be 0, as they are for "bar".
var readers = map[string]Reader{
	"ann":  {Person: true, Session: 10, Job: 11},
	"bob":  {Person: true, Session: 20, Job: 21},
	"pipe": {Session: 10, Job: 12},
	"bar":  {},
	"cron": {Session: 30, Job: 31},
}

// questions has those of two agents. Only robot and twin are ever waiting for an answer.
var questions = map[string]Asked{
	"ls": {"robot", "ls"}, "rm": {"robot", "rm"}, "cp": {"robot", "cp"},
	"mv": {"twin", "mv"}, "dd": {"gone", "dd"},
}

// take takes a step such as "ann sees ls", "ann requests ls" or "ann answers ls".
func take(s *Shown, step string) {
	words := strings.Fields(step)
	reader, verb, question := readers[words[0]], words[1], questions[words[2]]
	if verb == "answers" {
		s.forget(question.Agent, reader, []string{"robot", "twin"})
	} else {
		s.notePrinted(question, reader, verb == "requests")
	}
}

// mayAnswer is for an answer that names neither a question nor an agent.
func mayAnswer(s Shown, name, id string) bool {
	reader, open := readers[name], questions[id]
	return s.Requested(id, AnyAgent, reader) || (!s.Other(id, open.Agent, reader) && !s.Other(id, AnyAgent, reader))
}

func TestWhoMayAnswerWithoutNamingTheQuestion(t *testing.T) {
	t.Parallel()
	const all = "ann bar bob cron pipe"
	// The open question is rm.
	for _, c := range []struct{ steps, want string }{
		{"bar sees rm", all},
		{"ann sees ls", ""},
		{"ann sees ls, ann sees rm", ""},
		{"ann sees rm, bar sees ls, bar sees rm", ""},
		{"ann sees ls, bob requests rm", "bob"},
		{"bar sees ls, ann requests rm, bob requests rm", "ann bob pipe"},
		{"ann requests ls, pipe requests rm", "pipe"},
		{"pipe sees ls, ann requests rm", "ann"},
		{"pipe sees ls, pipe requests rm", "pipe"},
		{"pipe sees ls, pipe answers ls", "bar bob cron pipe"},
		{"bar sees ls, ann requests rm, bar sees mv", "ann pipe"},
		{"ann requests rm, pipe sees mv", ""},
		{"bar sees ls, cron answers ls", "ann bob cron pipe"},
		{"cron sees ls, ann answers ls", "ann bar bob pipe"},
		{"ann sees ls, ann answers ls", all},
		{"ann sees ls, bob answers ls", "bar bob cron"},
		{"ann sees ls, pipe answers ls", "bar cron pipe"},
		{"pipe sees ls, cron answers ls", "bar bob cron"},
		{"ann requests ls, cron answers ls, ann sees rm", "bar cron"},
		{"ann sees ls, cron answers ls, ann requests rm", "ann bar cron pipe"},
		{"ann sees dd", ""},
		{"ann sees dd, ann answers ls", all},
		{"ann sees mv, ann answers ls", ""},
		{"ann sees mv, ann answers mv", all},
	} {
		var shown Shown
		for step := range strings.SplitSeq(c.steps, ", ") {
			take(&shown, step)
		}
		got := slices.DeleteFunc(strings.Fields(all), func(name string) bool { return !mayAnswer(shown, name, "rm") })
		if strings.Join(got, " ") != c.want {
			t.Errorf("after %q, %q may answer; want %q", c.steps, got, c.want)
		}
	}
}

func TestNobodyAnswersAnotherQuestionThanTheLastOneThatTheyWereShown(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	names := slices.Sorted(maps.Keys(readers))
	for range 500 {
		var shown Shown
		var steps []string
		lastShown := map[string]string{}
		for range 12 {
			name, verb, id := pick(names...), pick("sees", "requests", "answers"), pick("ls", "rm", "cp", "mv")
			steps = append(steps, name+" "+verb+" "+id)
			take(&shown, steps[len(steps)-1])
			if verb != "answers" {
				lastShown[name] = id
			} else if questions[lastShown[name]].Agent == questions[id].Agent {
				delete(lastShown, name)
			}
			open := pick("ls", "rm", "cp", "mv")
			for name, last := range lastShown {
				if last != open && mayAnswer(shown, name, open) {
					t.Fatalf("after %q, %s may answer %s", steps, name, open)
				}
			}
		}
	}
}

func TestARequestedQuestionMayBeAnsweredByItsAgentsNameWhileAScriptPrintsAnotherAgents(t *testing.T) {
	t.Parallel()
	var shown Shown
	for _, step := range []string{"ann sees ls", "ann requests rm", "pipe sees rm", "pipe sees mv"} {
		take(&shown, step)
	}
	for agent, want := range map[string]bool{"robot": true, AnyAgent: false} {
		if got := shown.Requested("rm", agent, readers["ann"]); got != want {
			t.Errorf("among the questions of %q, Requested is %v", agent, got)
		}
	}
}

func TestWhatWasShownToAScriptThatHasEndedIsDropped(t *testing.T) {
	t.Parallel()
	living := audience{Kind: script, Group: syscall.Getpgrp()}
	ended := audience{Kind: script, Group: math.MaxInt32}
	var shown Shown
	for _, to := range []audience{living, ended, {Kind: anyone}} {
		shown.add(questions["ls"], to, false)
	}
	shown.dropEnded()
	if len(shown) != 2 || len(shown.to(ended).OfAgent) > 0 {
		t.Errorf("iw remembers %v", shown)
	}
}
