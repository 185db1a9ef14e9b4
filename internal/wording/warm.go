package wording

import (
	"github.com/iterative-works/iw/internal/event"
)

func (c Console) tellWarm(event.Event) {}
