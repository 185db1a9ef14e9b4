package linear

import (
	"testing"

	"github.com/iterative-works/iw/internal/service"
	"github.com/iterative-works/iw/internal/service/servicetest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, servicetest.Linear(), func(h *servicetest.Host) (tracker.Tracker, *service.Client, error) {
		client, err := Client(h.Site, h.Env)
		return New(client, servicetest.Prefix), client, err
	})
}
