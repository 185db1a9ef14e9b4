package apiclient

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/fault"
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

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		code   fault.Code
		words  string
	}{
		{200, `{"errors": [{"type": "RATE_LIMIT", "message": "API rate limit already exceeded"}]}`, CodeRateLimited, ""},
		{200, `{"errors": [{"message": "Something went wrong while executing your query"}]}`, CodeFailed, ""},
		{200, `{"errors": [{"message": "Field 'stack' doesn't exist"}]}`, CodeRefused, "stack"},
		{422, `{"message": "Validation Failed", "errors": [{"field": "head", "code": "invalid"}]}`, CodeRefused, "Validation Failed: head invalid"},
		{422, `{"message": "Validation Failed", "errors": [{"code": "custom", "message": "No commits"}]}`, CodeRefused, "No commits"},
	} {
		err := (&Client{}).judge(Head{Status: c.status}, c.body, time.Now())
		if !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.words) || Passing(err) == IsRefusal(err) {
			t.Errorf("%s gives %+v", c.body, fault.From(err))
		}
	}
}

func TestTheErrorOfARateLimitSaysHowLongItLasts(t *testing.T) {
	err := (&Client{}).judge(Head{Status: http.StatusForbidden, Header: http.Header{"Retry-After": {"2"}}}, "{}", time.Now())
	if got := RetryAfter(fmt.Errorf("wrapped: %w", err)); got != 2*time.Second || Unanswered(err) {
		t.Errorf("%v lasts %s", err, got)
	}
}
