package agent

// Occasion is why iw has printed a question. It tells how likely it is that the user has read it.
type Occasion string

const (
	// OnRequest is a question that iw answer has printed.
	OnRequest Occasion = ""
	// InPassing is a question that has stopped another command, such as iw wait, or that the user
	// has looked at with a command such as iw status.
	InPassing Occasion = "in passing"
	// ForProgram is a question in output that a program reads. The program may be a status bar,
	// which polls and shows nobody the question.
	ForProgram Occasion = "for a program"
	// Superseded is any of those, once iw has printed another agent's question of the same issue.
	Superseded Occasion = "superseded"
)

// Replaces reports whether a question that is printed on this occasion takes the place of one that
// was printed earlier. It does not if the user is more likely to have read the earlier one.
func (o Occasion) Replaces(earlier Occasion) bool {
	switch o {
	case ForProgram:
		return earlier == ForProgram
	case InPassing:
		return earlier != OnRequest
	default:
		return true
	}
}
