package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
)

func (c Console) tellStart(event.Event) {}

func startQuestion(op.Question) prompt { return prompt{} }
