package apiclient

import (
	"net/http"
	"testing"
	"time"
)

func TestARateLimitIsNeverUnderstated(t *testing.T) {
	now := time.Unix(1000, 0)
	for _, c := range []struct{ name, value, want string }{
		{"Retry-After", "60", "1m"},
		{"Retry-After", "90", "2m"},
		{"X-Ratelimit-Reset", "4599", "60m"},
		{"X-Ratelimit-Reset", "900", "1m"},
		{"Other", "5", "1m"},
	} {
		if got := inMinutes(retryAfter(http.Header{c.name: {c.value}}, now)); got != c.want {
			t.Errorf("%s: %s gives %s, want %s", c.name, c.value, got, c.want)
		}
	}
}
