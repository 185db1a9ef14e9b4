package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/work/rename"
)

func (c Console) tellRename(e event.Event) {
	switch e := e.(type) {
	case event.Renamed:
		if e.Branch == "" || e.Branch == e.Key {
			c.Say("Renamed %s to %s", e.From, e.Key)
		} else {
			c.Say("Renamed %s to %s, on the branch '%s'", e.From, e.Key, e.Branch)
		}
	case rename.HasKey:
		c.Say("Its key is %s", e.Key)
	case rename.RemoteKeepsName:
		c.Say("On %s the branch is still '%s', so an open pull request stays open. Push with: iw pr create %s", e.Remote, e.Branch, e.Key)
	}
}
