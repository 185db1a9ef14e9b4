package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
)

func (c Console) tellRemove(event.Event) {}

func removeQuestion(op.Question) prompt { return prompt{} }
