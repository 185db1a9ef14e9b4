package talk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

var robotProfile = profile.Profile{
	Queue: []string{"tab"},
	Screen: screen.Rules{
		Input: []string{`^robot(?:>|(?P<shell>!))(?P<text>(?s:.*))\z`}, Working: []string{`\Athinking`}, Restarting: []string{`^loading`},
		Question: []string{`^(?P<text>Allow .*\?(?:\nin .*)?(?:\n[> ] \d\. .*)+)(?:\nrobot>.*)?\z`},
		Yes:      []string{"^Once$"}, No: []string{"^Never$"}, Hint: []string{"^Type here$"},
		Confirm: []string{"Really refuse"}, Pasted: []string{`\[paste\]`},
	},
}

// robot is an agent's screen and keyboard in memory. Its menu takes the highlighted
// choice at Enter, as the real ones do.
type robot struct {
	box, question    string
	choices          []string
	highlight        int
	working, garbled bool
	// shell has the box run its text as a command.
	shell bool
	// tail is the part of the box's text that stands after the cursor.
	tail string
	// width is how much of the end of its text the box shows, and folds has it show a paste as one word.
	width int
	folds bool
	// next is the question that follows an answer, and onMessage is called at each message.
	next      string
	onMessage func()
	// lose is how many keys it misses.
	lose int
	// deafUntil is when it begins to take keys. It drops those that come sooner.
	deafUntil time.Time
	// wakesAt is the number of the look or key before which it reads none, and unread are those that wait.
	wakesAt int
	unread  []port.Key
	// lingers is for how many looks an answered question stays, with a tick on the choice.
	lingers int
	// asksAt is the number of the look or key before which a question comes up.
	asksAt, events int
	// blankAt is that of a look that comes in the middle of a redraw.
	blankAt int
	// loadsAt is that of the first of three in which it hides its box, and takes no keys.
	loadsAt int
	// boxFirst keeps the keys from a question while the box has text.
	boxFirst bool
	// details are added to the question at the next key.
	details string
	// growsAt is the number of the look or key before which the question gains a row.
	growsAt int

	messages, chosen []string
}

func (r *robot) ask(question string) {
	r.question = question
	r.choices = []string{"Once", "Always", "Never"}
	r.highlight = 0
}

func (r *robot) inMenu() bool { return r.question != "" && (!r.boxFirst || r.box == "") }

func (r *robot) loading() bool {
	return r.loadsAt > 0 && r.events >= r.loadsAt && r.events < r.loadsAt+3
}

func (r *robot) tick() {
	r.events++
	if r.events == r.asksAt {
		r.ask("Allow rm?")
	}
	if r.events == r.growsAt {
		r.question += "\nin /etc"
	}
	if r.events == r.wakesAt {
		r.read(r.unread)
	}
}

func (r *robot) Screens(context.Context, ...port.PaneID) (map[port.PaneID]port.Screen, error) {
	r.tick()
	text := "robot> " + r.box + r.tail
	switch {
	case r.shell:
		text = "robot! " + r.box
	case r.width > 0 && len(r.box) > r.width:
		text = "robot> " + r.box[len(r.box)-r.width:]
	case r.events == r.blankAt:
		text = ""
	case r.loading():
		text = "loading"
	case r.garbled:
		text = "Something new. Go on?"
	case r.chosen != nil && r.lingers > 0:
		r.lingers--
		text = "Allow ls?\n> 1. Once ✔\n  2. Always\n  3. Never"
	case r.question != "":
		text = r.question
		for n, choice := range r.choices {
			text += fmt.Sprintf("\n%s %d. %s", map[bool]string{true: ">", false: " "}[n == r.highlight && r.inMenu()], n+1, choice)
		}
		if !r.inMenu() {
			text += "\nrobot> " + r.box
		}
	case r.box+r.tail == "":
		text = "robot> Type here"
	}
	if r.working {
		text = "thinking\n" + text
	}
	return map[port.PaneID]port.Screen{"p": {Text: text}}, nil
}

func (r *robot) Paste(_ context.Context, _ port.PaneID, text string) error {
	r.tick()
	if r.folds {
		text = "[paste]"
	}
	if r.question == "" {
		r.box += text
	}
	return nil
}

func (r *robot) Press(_ context.Context, _ port.PaneID, keys ...port.Key) error {
	r.tick()
	r.question += r.details
	r.details = ""
	if r.events < r.wakesAt {
		r.unread = append(r.unread, keys...)
	} else {
		r.read(keys)
	}
	return nil
}

func (r *robot) read(keys []port.Key) {
	for _, key := range keys {
		switch {
		case r.loading() || time.Now().Before(r.deafUntil):
		case r.lose > 0:
			r.lose--
		case r.inMenu():
			r.pressInMenu(key)
		case key == "ctrl+e":
			r.box += r.tail
			r.tail = ""
		case key == port.KeyBackspace && strings.HasSuffix(r.box, "[paste]"):
			r.box = strings.TrimSuffix(r.box, "[paste]")
		case key == port.KeyBackspace && r.box != "":
			r.box = r.box[:len(r.box)-1]
		case key == port.KeyEnter || (key == "tab" && r.working):
			r.messages = append(r.messages, r.box+r.tail)
			r.box = ""
			r.tail = ""
			if r.onMessage != nil {
				r.onMessage()
			}
		}
	}
}

func (r *robot) pressInMenu(key port.Key) {
	switch key {
	case port.KeyDown:
		r.highlight = (r.highlight + 1) % len(r.choices)
	case port.KeyUp:
		r.highlight = (r.highlight + len(r.choices) - 1) % len(r.choices)
	case port.KeyEnter:
		r.chosen = append(r.chosen, r.choices[r.highlight])
		r.ask(r.next)
		r.next = ""
	case port.KeyEsc:
		r.chosen = append(r.chosen, "closed")
		r.question = ""
	default:
	}
}

func (r *robot) terminal() terminal {
	return terminal{
		asker: asker{key: "A-1", label: "robot", pane: "p"}, Viewer: r, keyboard: r, profile: robotProfile, earlier: agent.Fingerprint("earlier"),
		inFront: func(context.Context) error { return nil },
		pace:    pace{retry: time.Millisecond, giveUp: time.Millisecond},
	}
}

func (r *robot) delivery(text string) delivery {
	return delivery{terminal: r.terminal(), text: text, beforeSubmit: func() error { return nil }}
}

func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}

func TestDelivery(t *testing.T) {
	for name, c := range map[string]struct {
		robot     robot
		delivery  delivery
		code      fault.Code
		sent, box string
	}{
		"plain":                    {sent: "hello"},
		"during a turn":            {robot: robot{working: true}, sent: "hello"},
		"beside a sub-agent":       {delivery: delivery{busy: true}, sent: "hello"},
		"a lost Enter":             {robot: robot{lose: 1}, sent: "hello"},
		"every Enter lost":         {robot: robot{lose: 9}, code: codeNotTaken, box: "hello"},
		"at a menu":                {robot: robot{asksAt: 1}, code: CodeBlocked},
		"an unknown screen":        {robot: robot{garbled: true}, code: codeNotTaken},
		"the user's draft":         {robot: robot{box: "mine"}, code: CodeHasDraft, box: "mine"},
		"shell mode, forced":       {robot: robot{shell: true}, delivery: delivery{replaceDraft: true}, code: codeNotTaken},
		"inside a draft":           {robot: robot{box: "mi", tail: "ne"}, code: CodeHasDraft, box: "mi"},
		"folded, inside a draft":   {robot: robot{box: "mi", tail: "ne", folds: true}, code: CodeHasDraft, box: "mi"},
		"before a draft, forced":   {robot: robot{tail: "mine"}, delivery: delivery{replaceDraft: true}, code: CodeHasDraft},
		"a draft, forced":          {robot: robot{box: "mine"}, delivery: delivery{replaceDraft: true}, sent: "hello"},
		"iw's own, back after Esc": {robot: robot{box: "earlier"}, sent: "hello"},
	} {
		c.delivery.terminal = c.robot.terminal()
		c.delivery.text = "hello"
		c.delivery.beforeSubmit = func() error { return nil }
		err := c.delivery.run(t.Context())
		if codeOf(err) != c.code || strings.Join(c.robot.messages, "|") != c.sent || c.robot.box != c.box || c.robot.chosen != nil {
			t.Errorf("%s: %v; the robot is %+v", name, err, c.robot)
		}
	}
}

func TestTextThatIwLeftIsClearedWhereverItsKeysPutTheCursor(t *testing.T) {
	r := robot{tail: "earlier"}
	d := r.delivery("hello")
	d.profile.End = []string{"ctrl+e"}
	if err := d.run(t.Context()); err != nil || !slices.Equal(r.messages, []string{"hello"}) {
		t.Errorf("%v; the robot is %+v", err, r)
	}
}

func TestATallMessageDoesNotTakeAHiddenDraftAlong(t *testing.T) {
	text := strings.Repeat("many words ", 20) + "and an end"
	for draft, want := range map[string]fault.Code{"": "", "mine": CodeHasDraft} {
		r := robot{box: draft, width: 80}
		d := r.delivery(text)
		if err := d.run(t.Context()); codeOf(err) != want || r.box != draft || (r.messages != nil) != (err == nil) {
			t.Errorf("%q: %v; the robot is %+v", draft, err, r)
		}
	}
}

func TestNoMomentOfAQuestionTurnsASendIntoAnAnswer(t *testing.T) {
	for moment := 1; moment < 15; moment++ {
		r := robot{working: true, asksAt: moment}
		d := r.delivery("no, do not run that")
		err := d.run(t.Context())
		if r.chosen != nil || (err == nil && len(r.messages) != 1) || (err != nil && codeOf(err) != CodeBlocked) {
			t.Errorf("at moment %d: %v; the robot is %+v", moment, err, r)
		}
		if r.box != "" && d.left != r.box {
			t.Errorf("at moment %d, %q is left in the box, and %q is noted", moment, r.box, d.left)
		}
	}
}

func TestABoxThatHidesForAWhileHasNotTakenTheText(t *testing.T) {
	for moment := 1; moment < 10; moment++ {
		r := robot{loadsAt: moment}
		d := r.delivery("hello")
		d.pace = pace{retry: 50 * time.Millisecond, giveUp: time.Minute}
		if err := d.run(t.Context()); err != nil || !slices.Equal(r.messages, []string{"hello"}) {
			t.Errorf("at moment %d: %v; the robot is %+v", moment, err, r)
		}
	}
}

func TestASlowAgentGetsNoEnterInTheMenuThatACommandOpens(t *testing.T) {
	r := robot{wakesAt: 20}
	r.onMessage = func() { r.ask("Allow which model?") }
	d := r.delivery("/model")
	d.pace = pace{giveUp: time.Minute}
	if err := d.run(t.Context()); err != nil || r.chosen != nil || r.question == "" {
		t.Errorf("%v; the robot is %+v", err, r)
	}
}

// opencode takes the first Enter after a command of the user's for the choice of its completion.
func TestACommandIsRecordedAsSentAtItsLastEnter(t *testing.T) {
	for text, want := range map[string]int{"/greet": 2, "hello": 1} {
		r := robot{lose: 1}
		d := r.delivery(text)
		recorded := 0
		d.beforeSubmit = func() error {
			recorded++
			return nil
		}
		if err := d.run(t.Context()); err != nil || recorded != want || len(r.messages) != 1 {
			t.Errorf("%q was recorded %d times: %v; the robot is %+v", text, recorded, err, r)
		}
	}
}

func TestARefusedMessageQuotesTheQuestionOnceItIsDrawn(t *testing.T) {
	r := robot{asksAt: 3}
	r.ask("Allow r?")
	d := r.delivery("hello")
	if err := d.run(t.Context()); codeOf(err) != CodeBlocked || !strings.Contains(err.Error(), "Allow rm?") {
		t.Errorf("%v; the robot is %+v", err, r)
	}
}

func TestAnAnswerWaitsUntilATickedQuestionHasGone(t *testing.T) {
	r := robot{lingers: 5}
	r.ask("Allow ls?")
	pane := r.terminal()
	pane.pace.giveUp = time.Minute
	shown, _ := pane.look(t.Context())
	if _, err := pane.choose(t.Context(), shown.Question, "yes"); err != nil || r.lingers > 0 {
		t.Errorf("%v; the robot is %+v", err, r)
	}
}

func TestARedrawDoesNotStopAMessage(t *testing.T) {
	for moment := 1; moment < 10; moment++ {
		r := robot{blankAt: moment}
		d := r.delivery("hello")
		d.pace = pace{retry: time.Minute, giveUp: time.Minute}
		if err := d.run(t.Context()); err != nil || !slices.Equal(r.messages, []string{"hello"}) {
			t.Errorf("at moment %d: %v; the robot is %+v", moment, err, r)
		}
	}
}

func TestALastWordIsEndedSoThatEnterTakesNoCompletion(t *testing.T) {
	for text, want := range map[string]string{
		"hello": "hello", "see @a.go": "see @a.go ", `a\`: `a\ `, "in /tmp": "in /tmp ", "/model": "/model\n", "/chat save": "/chat save\n",
	} {
		var r robot
		d := r.delivery(text)
		d.profile.NewlineAfterCommand = true
		if err := d.run(t.Context()); err != nil || !slices.Equal(r.messages, []string{want}) {
			t.Errorf("%q: %v; the robot is %+v", text, err, r)
		}
	}
}

func TestNothingIsTypedOnceTheAgentHasLeft(t *testing.T) {
	var r robot
	d := r.delivery("rm -r .")
	d.inFront = func(context.Context) error { return errors.New("a shell") }
	if err := d.run(t.Context()); err == nil || r.box != "" {
		t.Errorf("%v; the robot is %+v", err, r)
	}
}

func TestARedrawDoesNotPassForAnAnswer(t *testing.T) {
	for moment := 2; moment < 9; moment++ {
		r := robot{lose: 1, blankAt: moment}
		r.ask("Allow ls?")
		shown, _ := r.terminal().look(t.Context())
		if _, err := r.terminal().choose(t.Context(), shown.Question, "yes"); err == nil {
			t.Errorf("at moment %d, a lost Enter went unnoticed", moment)
		}
	}
}

func TestDismissPicksNoChoice(t *testing.T) {
	var r robot
	r.ask("Allow ls?")
	shown, _ := r.terminal().look(t.Context())
	r.question += "\nin /etc" // details that come late do not make it another question
	if err := r.terminal().dismiss(t.Context(), shown.Question); err != nil || !slices.Equal(r.chosen, []string{"closed"}) {
		t.Errorf("%v; the robot is %+v", err, r)
	}
}

func TestChoose(t *testing.T) {
	for name, c := range map[string]struct {
		answer  string
		prepare func(*robot)
		// meanwhile happens after iw has read the question.
		meanwhile func(*robot)
		code      fault.Code
		chosen    string
	}{
		"yes is once":                        {answer: "yes", prepare: func(r *robot) { r.highlight = 1 }, chosen: "Once"},
		"no":                                 {answer: "no", chosen: "Never"},
		"a number":                           {answer: "2", chosen: "Always"},
		"no such number":                     {answer: "4", code: codeNoChoice},
		"a lost arrow":                       {answer: "no", prepare: func(r *robot) { r.lose = 1 }, chosen: "Never"},
		"every arrow lost":                   {answer: "no", prepare: func(r *robot) { r.lose = 9 }, code: codeAnswerNotTaken},
		"a lost Enter":                       {answer: "yes", prepare: func(r *robot) { r.lose = 1 }, code: codeAnswerNotTaken},
		"details, and no more":               {answer: "yes", prepare: func(r *robot) { r.lose = 1 }, meanwhile: func(r *robot) { r.details = "\nin /etc" }, code: codeAnswerNotTaken},
		"above iw's own text":                {answer: "no", prepare: func(r *robot) { r.box = "earlier" }, chosen: "Never"},
		"its own text is late":               {answer: "no", meanwhile: func(r *robot) { r.box = "earlier" }, chosen: "Never"},
		"above a draft":                      {answer: "no", prepare: func(r *robot) { r.box = "mine" }, code: CodeHasDraft},
		"only always":                        {answer: "yes", prepare: func(r *robot) { r.choices = r.choices[1:] }, code: codeNoChoice},
		"no choice refuses":                  {answer: "no", prepare: func(r *robot) { r.choices = r.choices[:2] }, chosen: "closed"},
		"another, during the pause":          {answer: "no", prepare: func(r *robot) { r.asksAt = 2 }, code: codeQuestionChanged},
		"another question":                   {answer: "yes", meanwhile: func(r *robot) { r.ask("Allow rm?") }, code: codeQuestionChanged},
		"no, and details come":               {answer: "no", prepare: func(r *robot) { r.details = "\nin /etc" }, chosen: "Never"},
		"2, and details come":                {answer: "2", prepare: func(r *robot) { r.details = "\nin /etc" }, code: codeQuestionChanged},
		"the next looks like a confirmation": {answer: "no", prepare: func(r *robot) { r.next = "Allow echo Really refuse?" }, chosen: "Never"},
		"no to another":                      {answer: "no", meanwhile: func(r *robot) { r.ask("Allow rm?") }, code: codeQuestionChanged},
		"the user has moved":                 {answer: "yes", meanwhile: func(r *robot) { r.highlight = 1 }, code: codeQuestionChanged},
		"answered in the pane":               {answer: "no", meanwhile: func(r *robot) { r.question = "" }, code: codeQuestionChanged},
	} {
		r := robot{boxFirst: true}
		r.ask("Allow ls?")
		if c.prepare != nil {
			c.prepare(&r)
		}
		shown, _ := r.terminal().look(t.Context())
		if c.meanwhile != nil {
			c.meanwhile(&r)
		}
		_, err := r.terminal().choose(t.Context(), shown.Question, c.answer)
		if codeOf(err) != c.code || !slices.Equal(r.chosen, strings.Fields(c.chosen)) || r.messages != nil {
			t.Errorf("%s: %v; the robot is %+v", name, err, r)
		}
	}
}

func TestAnAnswerOutlastsTheMomentInWhichANewQuestionIgnoresKeys(t *testing.T) {
	const moment = 20 * time.Millisecond
	r := robot{deafUntil: time.Now().Add(moment)}
	r.ask("Allow ls?")
	term := r.terminal()
	term.pace.beforeAnswer = moment
	seen, _ := term.look(t.Context())
	if _, err := term.choose(t.Context(), seen.Question, "yes"); err != nil || !slices.Equal(r.chosen, []string{"Once"}) {
		t.Errorf("%v; the robot is %+v", err, r)
	}
}
