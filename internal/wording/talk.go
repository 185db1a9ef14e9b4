package wording

import (
	"github.com/iterative-works/iw/internal/event"
)

func (c Console) tellTalk(event.Event) {}
