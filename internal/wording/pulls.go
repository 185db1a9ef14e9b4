package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
)

func (c Console) tellPulls(event.Event) {}

func pullsQuestion(op.Question) prompt { return prompt{} }
