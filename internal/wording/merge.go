package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
)

func (c Console) tellMerge(event.Event) {}

func mergeQuestion(op.Question) prompt { return prompt{} }
