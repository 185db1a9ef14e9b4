package gitlab

import (
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge/forgetest"
)

func TestSuite(t *testing.T) {
	forgetest.Run(t, forgetest.Subject{
		Service: apitest.GitLab(),
		Client:  func(h *apitest.Host) (*apiclient.Client, error) { return &h.CLI(apiclient.GitLab).Client, nil },
		New:     New,
		Batches: true,
	})
}
