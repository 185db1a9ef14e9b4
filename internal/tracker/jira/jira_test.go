package jira

import (
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/trackertest"
)

func TestSuite(t *testing.T) {
	trackertest.Run(t, apitest.Jira(), func(h *apitest.Host) (tracker.Tracker, *apiclient.Client, error) {
		client, err := Client(h.Site, h.Env)
		return New(client, h.Site, apitest.Prefix), client, err
	})
}
