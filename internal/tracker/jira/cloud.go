package jira

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
)

// gateway, followed by a site's id, is the only address at which a token with scopes works.
const gateway = "https://api.atlassian.com/ex/jira/"

// cloud is the transport for a site that Atlassian hosts. A token does not show whether it
// has scopes, so the first request tries it on the site, and turns to the gateway if it fails there.
type cloud struct {
	apiclient.HTTP
	site, gateway string

	mu sync.Mutex
	// root is where the token works, once that is known.
	root string
}

// Send implements apiclient.Transport.
func (c *cloud) Send(ctx context.Context, request apiclient.Request, body io.Writer) (head apiclient.Head, err error) {
	transport := c.HTTP
	if transport.Root, err = c.findRoot(ctx); err != nil {
		return head, err
	}
	return transport.Send(ctx, request, body)
}

func (c *cloud) findRoot(ctx context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.root != "" {
		return c.root, nil
	}
	head, err := c.HTTP.Send(ctx, apiclient.Request{Method: http.MethodGet, Path: "myself"}, io.Discard)
	if err != nil {
		return "", err
	}
	var tenant bytes.Buffer
	if head.Status == http.StatusUnauthorized {
		anonymous := apiclient.HTTP{Root: c.site}
		if _, err := anonymous.Send(ctx, apiclient.Request{Method: http.MethodGet, Path: "_edge/tenant_info"}, &tenant); err != nil {
			return "", err
		}
	}
	c.root = c.Root
	if id := gjson.Get(tenant.String(), "cloudId").String(); id != "" {
		c.root = c.gateway + url.PathEscape(id) + apiPath
	}
	return c.root, nil
}
