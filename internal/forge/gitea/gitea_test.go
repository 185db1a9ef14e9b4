package gitea

import (
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/forge/forgetest"
)

func TestSuite(t *testing.T) {
	forgetest.Run(t, forgetest.Subject{
		Service: apitest.Gitea(),
		Client:  func(h *apitest.Host) (*apiclient.Client, error) { return apiclient.Gitea(h.Site, h.Env) },
		New:     New,
		Lacks:   []string{"bots", "held job", "queue", "stack"},
	})
}

func TestRequiredChecksArePatterns(t *testing.T) {
	checks := []forge.Check{{Name: "CI / test (push)"}, {Name: "lint"}, {Name: "coverage"}}
	var optional []bool
	for _, check := range withRequired(checks, []string{"CI*", "{lint,vet}"}) {
		optional = append(optional, check.Optional)
	}
	apitest.Equal(t, optional, nil, []bool{false, false, true})
}
