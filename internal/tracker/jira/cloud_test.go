package jira

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
)

// Like Jira, the server takes a token that does not work at an address for a visitor, who finds no issue.
func cloudServer(t *testing.T) *httptest.Server {
	worksAt := map[string]string{"classic": apiPath, "scoped": "/ex/jira/site-1" + apiPath}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		root := worksAt[r.Header.Get("Authorization")]
		switch {
		case r.URL.Path == "/_edge/tenant_info":
			fmt.Fprint(w, `{"cloudId": "site-1"}`)
		case root != "" && strings.HasPrefix(r.URL.Path, root):
			fmt.Fprint(w, `{"key": "SHOP-1", "fields": {}}`)
		case strings.HasSuffix(r.URL.Path, "/myself"):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestATokenWorksWithAndWithoutScopes(t *testing.T) {
	server := cloudServer(t)
	site := apiclient.Site{Scheme: "https", Host: "acme.atlassian.net"}
	for _, token := range []string{"classic", "scoped", "expired"} {
		transport := &cloud{HTTP: apiclient.HTTP{Root: server.URL + apiPath, Authorization: token}, site: server.URL, gateway: server.URL + "/ex/jira/"}
		issue, err := New(&apiclient.Client{Name: "Jira", Transport: transport}, site, "SHOP").Issue(t.Context(), "SHOP-1")
		if token == "expired" && !fault.Is(err, apiclient.CodeLoggedOut) {
			t.Errorf("an expired token gave %v", err)
		}
		if token != "expired" && (err != nil || issue.URL != "https://acme.atlassian.net/browse/SHOP-1") {
			t.Errorf("a %s token gave %+v, %v", token, issue, err)
		}
	}
}

func TestOnlyAtlassiansOwnSitesMayUseItsGateway(t *testing.T) {
	for host, want := range map[string]bool{"acme.atlassian.net": true, "jira.example.com": false, "atlassian.net.example.com": false} {
		client, err := Client(apiclient.Site{Scheme: "https", Host: host}, []string{"JIRA_EMAIL=dev@example.com", "JIRA_API_TOKEN=made-up"})
		if err != nil {
			t.Fatal(err)
		}
		if _, got := client.Transport.(*cloud); got != want {
			t.Errorf("%s: got %t", host, got)
		}
	}
}
