package agent

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/proc"
)

// readers are two people and three scripts. "pager" runs on ann's terminal. Inside a container, the
// session and the job of a process can be 0, as they are for bob and "bar".
var readers = map[string]Reader{
	"ann":   {Person: true, Session: 10, Job: 11},
	"bob":   {Person: true},
	"pager": {Session: 10, Job: 12},
	"bar":   {},
	"cron":  {Session: 30, Job: 31},
}

// audit is a record of one agent, with the steps that its readers have taken.
type audit struct {
	Record
	steps []string
}

func newAudit() *audit { return &audit{Record: Record{Runs: []Run{{}}}} }

// do takes a step such as "ann sees ls", "ann requests ls" or "ann answers".
func (a *audit) do(step string) {
	a.steps = append(a.steps, step)
	words := strings.Fields(step)
	reader := readers[words[0]]
	if words[1] == "answers" {
		a.forgetShown(proc.ID{}, reader)
		return
	}
	printed := Printed{Question: words[2], To: reader, OnRequest: words[1] == "requests"}
	a.notePrinted(proc.ID{}, printed, func(int) bool { return true })
}

func (a *audit) mayAnswer(name, open string) bool {
	return a.WasRequested(open, readers[name]) || !a.Runs[0].ShowedOtherThan(open, readers[name])
}

func TestWhoMayAnswerWithoutNamingTheQuestion(t *testing.T) {
	t.Parallel()
	// The open question is rm.
	for steps, want := range map[string]string{
		"bar sees rm":                                   "ann bar bob cron pager",
		"ann sees ls":                                   "",
		"ann sees ls, ann sees rm":                      "",
		"ann sees rm, bar sees ls, bar sees rm":         "",
		"ann sees ls, bob requests rm":                  "bob",
		"ann requests ls, pager requests rm":            "pager",
		"bar sees ls, ann requests rm, bar sees rm":     "ann",
		"ann requests rm, bar sees ls":                  "",
		"bar sees ls, cron answers":                     "ann cron pager",
		"cron sees ls, ann answers":                     "ann bar bob pager",
		"ann sees ls, ann answers":                      "ann bar bob cron pager",
		"ann sees ls, bob answers":                      "bar bob cron pager",
		"ann sees ls, pager answers":                    "bar cron pager",
		"pager sees ls, cron answers":                   "bar bob cron",
		"ann requests ls, cron answers, ann sees rm":    "bar cron pager",
		"ann sees ls, cron answers, ann requests rm":    "ann bar cron pager",
		"cron sees ls, cron answers, bar sees rm":       "ann bar bob cron pager",
		"cron requests ls, bar answers, bar sees rm":    "ann bar bob pager",
		"ann requests rm, bob requests rm, ann sees rm": "ann bar bob cron pager",
	} {
		a := newAudit()
		for step := range strings.SplitSeq(steps, ", ") {
			a.do(step)
		}
		got := slices.DeleteFunc([]string{"ann", "bar", "bob", "cron", "pager"}, func(name string) bool { return !a.mayAnswer(name, "rm") })
		if strings.Join(got, " ") != want {
			t.Errorf("after %q, %q may answer; want %q", steps, got, want)
		}
	}
}

func TestNobodyAnswersAnotherQuestionThanTheLastOneThatTheyWereShown(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for range 500 {
		a := newAudit()
		lastShown := map[string]string{}
		for range 12 {
			name, question := pick("ann", "bar", "bob", "cron", "pager"), pick("ls", "rm", "cp")
			if verb := pick("sees", "requests", "answers"); verb == "answers" {
				a.do(name + " answers")
				delete(lastShown, name)
			} else {
				a.do(name + " " + verb + " " + question)
				lastShown[name] = question
			}
			open := pick("ls", "rm", "cp")
			for name, shown := range lastShown {
				if shown != open && a.mayAnswer(name, open) {
					t.Fatalf("after %q, %s may answer %s", a.steps, name, open)
				}
			}
		}
	}
}

func TestWhatWasShownToAJobThatHasEndedIsDropped(t *testing.T) {
	t.Parallel()
	a := newAudit()
	const session = 1000
	for job := range 100 {
		poll := Printed{Question: "ls", To: Reader{Session: session, Job: job}}
		a.notePrinted(proc.ID{}, poll, func(group int) bool { return group == session })
	}
	if shown := a.Runs[0].ShownTo; len(shown) != 2 {
		t.Errorf("the record has %v", shown)
	}
}
