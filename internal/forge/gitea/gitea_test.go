package gitea

import (
	"testing"

	"github.com/iterative-works/iw/internal/forge/forgetest"
	"github.com/iterative-works/iw/internal/service"
	"github.com/iterative-works/iw/internal/service/servicetest"
)

func TestSuite(t *testing.T) {
	forgetest.Run(t, forgetest.Subject{
		Service: servicetest.Gitea(),
		Client:  func(h *servicetest.Host) (*service.Client, error) { return service.Gitea(h.Site, h.Env) },
		New:     New,
	})
}
