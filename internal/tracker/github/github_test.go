package github

import (
	"testing"

	"github.com/iterative-works/iw/internal/service"
	"github.com/iterative-works/iw/internal/service/servicetest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, servicetest.GitHub(), func(h *servicetest.Host) (tracker.Tracker, *service.Client, error) {
		client := h.CLI(service.GitHub)
		return New(client, h.Repo(), servicetest.Prefix), &client.Client, nil
	})
}
