package gitlab

import (
	"testing"

	"github.com/iterative-works/iw/internal/service"
	"github.com/iterative-works/iw/internal/service/servicetest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, servicetest.GitLab(), func(h *servicetest.Host) (tracker.Tracker, *service.Client, error) {
		client := h.CLI(service.GitLab)
		return New(client, h.Repo(), servicetest.Prefix), &client.Client, nil
	})
}
