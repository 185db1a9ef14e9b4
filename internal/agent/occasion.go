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

// severalQuestions is remembered if the user may mean any of them. It is no question's fingerprint.
const severalQuestions = "several"

// After gives what iw remembers when s is printed, and earlier was remembered until then.
func (s Shown) After(earlier Shown) Shown {
	if earlier.Fingerprint == "" || s.Replaces(earlier) {
		return s
	}
	if s.Fingerprint != earlier.Fingerprint {
		earlier.Fingerprint = severalQuestions
	}
	if s.Job != earlier.Job {
		earlier.Job = 0
	}
	return earlier
}

// Replaces reports whether s takes the place of a question that was printed earlier. It
// does not if somebody may have read only the earlier one, and may still answer that.
func (s Shown) Replaces(earlier Shown) bool {
	switch s.How {
	case InPassing, OnDashboard:
		return false
	case InScript:
		return s.Job != 0 && s.Job == earlier.Job
	case OnTerminal:
		return earlier.How != OnRequest && earlier.How != OnPersonsRequest
	default:
		return true
	}
}
