package agent

import "slices"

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

// Replaces reports whether a question that is printed on this occasion takes the place of one that
// was printed earlier. It does not if the user is more likely to have read the earlier one.
func (o Occasion) Replaces(earlier Occasion) bool {
	if earlier == Superseded { // a program that polls prints every agent's question in turn
		return o != InPassing
	}
	leastLikelyFirst := []Occasion{InPassing, InScript, OnTerminal, OnRequest}
	return slices.Index(leastLikelyFirst, o) >= slices.Index(leastLikelyFirst, earlier)
}
