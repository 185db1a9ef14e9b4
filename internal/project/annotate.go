package project

import (
	"context"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/port"
)

// Standing is how far an issue has come, in words for a sidebar or a status line. Either may be empty.
type Standing struct{ Stage, PullRequest string }

// Standing reads the progress of iw run and the cached pull request. It does not ask the forge.
func (p *Project) Standing(c *Checkout) Standing {
	progress, _, _ := c.Progress().Read() // iw run says what is wrong with the file
	return Standing{Stage: string(progress.Stage), PullRequest: cache.Read(p.Repo).Pulls[c.Branch].Label()}
}

// ShowStanding shows the checkout's Standing in its workspace. That is only decoration, so errors are ignored.
func (p *Project) ShowStanding(ctx context.Context, c *Checkout) {
	standing := p.Standing(c)
	values := map[string]string{"stage": standing.Stage, "pr": standing.PullRequest}
	for _, server := range p.servers.of(c) {
		if annotator, able := server.Backend.(port.Annotator); able {
			_ = annotator.Annotate(ctx, p.refIn(server.Backend, c), values)
		}
	}
}
