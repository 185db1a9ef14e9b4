package gitea

import (
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, apitest.Gitea(), func(h *apitest.Host) (tracker.Tracker, *apiclient.Client, error) {
		client, err := apiclient.Gitea(h.Site, h.Env)
		return New(client, h.Repo(), apitest.Prefix), client, err
	})
}
