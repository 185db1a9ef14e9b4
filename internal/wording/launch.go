package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
)

func (c Console) tellLaunch(event.Event) {}

func launchQuestion(op.Question) prompt { return prompt{} }
