package youtrack

import (
	"testing"

	"github.com/iterative-works/iw/internal/service"
	"github.com/iterative-works/iw/internal/service/servicetest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, servicetest.YouTrack(), func(h *servicetest.Host) (tracker.Tracker, *service.Client, error) {
		client, err := Client(h.Site, h.Env)
		return New(client, h.Site, servicetest.Prefix), client, err
	})
}
