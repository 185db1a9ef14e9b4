package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
)

func (c Console) tellInitconfig(event.Event) {}

func initconfigQuestion(op.Question) prompt { return prompt{} }
