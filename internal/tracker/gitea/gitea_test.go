package gitea

import (
	"testing"

	"github.com/iterative-works/iw/internal/service"
	"github.com/iterative-works/iw/internal/service/servicetest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, servicetest.Gitea(), func(h *servicetest.Host) (tracker.Tracker, *service.Client, error) {
		client, err := service.Gitea(h.Site, h.Env)
		return New(client, h.Repo(), servicetest.Prefix), client, err
	})
}
