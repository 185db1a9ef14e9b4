package agent

// Occasion is why iw has printed a question. It tells how likely it is that the user has read it.
type Occasion string

const (
	// OnRequest is a question that iw answer has printed to a program.
	OnRequest Occasion = ""
	// OnPersonsRequest is a question that iw answer has printed to a person.
	OnPersonsRequest Occasion = "on a person's request"
	// OnTerminal is a question that another command has printed to a person.
	OnTerminal Occasion = "on a terminal"
	// InScript is a question that has stopped a command, such as iw wait, which a program has run.
	InScript Occasion = "in a script"
	// InPassing is a question that nobody may have read. It was printed only in part, or among
	// other things for a program that may be polling, such as a status bar.
	InPassing Occasion = "in passing"
	// OnDashboard is the question that was selected when a person left the dashboard, read or not.
	OnDashboard Occasion = "on the dashboard"
	// Superseded is any of those, once iw has printed another agent's question of the same issue.
	Superseded Occasion = "superseded"
)

// MayBeUnread reports whether the user may well have missed the question.
func (o Occasion) MayBeUnread() bool { return o == InScript || o == InPassing || o == OnDashboard }

// ToPerson reports whether the question was printed on a terminal.
func (o Occasion) ToPerson() bool {
	return o == OnTerminal || o == OnPersonsRequest || o == OnDashboard
}

// Shown is a question that iw has printed. An answer that names no question is taken to mean it.
type Shown struct {
	// Question is its ID, or empty if there is none.
	Question string   `json:"shown,omitempty"`
	How      Occasion `json:"shown_how,omitempty"`
	// Job tells one script from another. It is the process group that printed the question, which all
	// commands of a script share. It is 0 if anyone but that script may have read a question.
	Job int `json:"shown_job,omitempty"`
	// Terminal tells one terminal from another. It is the session that printed the question to a
	// person. It is 0 if none did, or several.
	Terminal int `json:"shown_terminal,omitempty"`
}

// severalQuestions is remembered if the user may mean any of them. It is no question's ID.
const severalQuestions = "several"

// Showing gives the turn as it is once iw has printed a question.
func (t Turn) Showing(question Shown) Turn {
	t.Shown = question.after(t.Shown)
	if question.How.ToPerson() {
		t.ShownToPerson = question.after(t.ShownToPerson)
	}
	return t
}

// after gives what iw remembers when s is printed, and earlier was remembered until then.
func (s Shown) after(earlier Shown) Shown {
	if earlier.Question == "" || s.replaces(earlier) {
		return s
	}
	if s.Question != earlier.Question {
		earlier.Question = severalQuestions
	}
	if s.Job != earlier.Job {
		earlier.Job = 0
	}
	if s.How.ToPerson() && s.Terminal != earlier.Terminal {
		earlier.Terminal = 0
	}
	return earlier
}

// replaces reports whether s takes the place of a question that was printed earlier. It
// does not if somebody may have read only the earlier one, and may still answer that.
func (s Shown) replaces(earlier Shown) bool {
	switch s.How {
	case InPassing, OnDashboard:
		return false
	case InScript:
		return s.Job != 0 && s.Job == earlier.Job
	case OnTerminal:
		requested := earlier.How == OnRequest || earlier.How == OnPersonsRequest
		onAnotherTerminal := earlier.How.ToPerson() && s.Terminal != earlier.Terminal
		return !requested && !onAnotherTerminal
	default:
		return true
	}
}
