package gitea

import (
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge/forgetest"
)

func TestSuite(t *testing.T) {
	forgetest.Run(t, forgetest.Subject{
		Service: apitest.Gitea(),
		Client:  func(h *apitest.Host) (*apiclient.Client, error) { return apiclient.Gitea(h.Site, h.Env) },
		New:     New,
	})
}
