package agent

// Occasion is why iw has printed a question. It tells how likely it is that the user has read it.
type Occasion string

const (
	// OnRequest is a question that iw answer has printed.
	OnRequest Occasion = ""
	// OnTerminal is a question that another command has printed to a person.
	OnTerminal Occasion = "on a terminal"
	// InScript is a question that has stopped a command, such as iw wait, which a program has run.
	InScript Occasion = "in a script"
	// InPassing is a question that nobody may have read. It was printed only in part, or among
	// other things for a program that may be polling, such as a status bar.
	InPassing Occasion = "in passing"
	// Superseded is any of those, once iw has printed another agent's question of the same issue.
	Superseded Occasion = "superseded"
)

// InBackground reports whether the question may have gone to a program alone, unseen by the user.
func (o Occasion) InBackground() bool { return o == InScript || o == InPassing }

// After gives what iw remembers when s is printed, and earlier was remembered until then.
func (s Shown) After(earlier Shown) Shown {
	if earlier.Fingerprint == "" || s.Replaces(earlier) {
		return s
	}
	if s.Job != earlier.Job {
		earlier.Job = 0
	}
	return earlier
}

// Replaces reports whether s takes the place of a question that was printed earlier. It
// does not if somebody may have read only the earlier one, and may still answer that.
func (s Shown) Replaces(earlier Shown) bool {
	onlyReader := s.Job != 0 && s.Job == earlier.Job
	switch s.How {
	case InPassing:
		return onlyReader && earlier.How == InPassing
	case InScript:
		return onlyReader
	case OnTerminal:
		return earlier.How != OnRequest
	default:
		return true
	}
}
