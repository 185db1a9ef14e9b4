package gitlab

import (
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, apitest.GitLab(), func(h *apitest.Host) (tracker.Tracker, *apiclient.Client, error) {
		client := h.CLI(apiclient.GitLab)
		return New(client, h.Repo(), apitest.Prefix), &client.Client, nil
	})
}
