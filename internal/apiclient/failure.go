package apiclient

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/fault"
)

// The ways in which a request fails.
const (
	CodeUnreachable fault.Code = "service_unreachable"
	CodeTimedOut    fault.Code = "service_timed_out"
	CodeLoggedOut   fault.Code = "logged_out"
	CodeNotFound    fault.Code = "not_found"
	CodeRateLimited fault.Code = "rate_limited"
	CodeTooLarge    fault.Code = "reply_too_large"
	CodeRefused     fault.Code = "service_refused"
	CodeFailed      fault.Code = "service_failed"
	CodeNoCLI       fault.Code = "cli_missing"
)

// Passing reports whether the trouble is the network's or the server's, so that the same request may succeed later.
func Passing(err error) bool { return Unanswered(err) || fault.Is(err, CodeRateLimited) }

// Unanswered reports whether the server gave no answer of its own. A write may then have had its effect.
func Unanswered(err error) bool {
	return fault.Is(err, CodeUnreachable) || fault.Is(err, CodeTimedOut) || fault.Is(err, CodeFailed)
}

// IsRefusal reports whether the server has said no. Servers also say "not found" of what a login may not see.
func IsRefusal(err error) bool { return fault.Is(err, CodeRefused) || IsMissing(err) }

// rateLimit is the cause of an error with CodeRateLimited.
type rateLimit struct {
	server string
	lasts  time.Duration
}

func (r rateLimit) Error() string { return r.server + " is limiting your requests" }

// RateLimited is the error for a server that wants to be left alone for a time.
func RateLimited(server string, lasts time.Duration) error {
	return fault.New(CodeRateLimited, "%w", rateLimit{server, lasts}).WithHint("Try again in %s", inMinutes(lasts))
}

// RetryAfter is how long the server wants to be left alone. It is zero for an error that is no rate limit.
func RetryAfter(err error) time.Duration {
	limit, _ := errors.AsType[rateLimit](err)
	return limit.lasts
}

// IsMissing reports whether a request did not find what it asked for.
func IsMissing(err error) bool { return fault.Is(err, CodeNotFound) }

// Missing replaces the message of a "not found" error with one that names what was missing. It leaves other errors
// as they are.
func Missing(err error, format string, args ...any) error {
	if !IsMissing(err) {
		return err
	}
	return fault.New(CodeNotFound, format, args...).WithHint("%s", fault.From(err).Hint)
}

// MissingRepo is Missing for a repository.
func MissingRepo(err error, repo Repo) error {
	return Missing(err, "Repository %s not found", repo.Path)
}

// judge returns the error that a reply reports, or nil. GraphQL reports failure in the body, under any status.
func (c *Client) judge(head Head, body string, now time.Time) error {
	problem := gjson.Get(body, "errors.0")
	if head.Status/100 == 2 && !problem.Get("message").Exists() {
		return nil
	}
	kind := cmp.Or(problem.Get("type").String(), problem.Get("extensions.code").String())
	detail := detailOf(body)
	exhausted := head.Header.Get("X-Ratelimit-Remaining") == "0" || head.Header.Get("Retry-After") != "" ||
		strings.Contains(detail, "rate limit")
	switch {
	case head.Status == http.StatusTooManyRequests, head.Status == http.StatusForbidden && exhausted,
		kind == "RATE_LIMIT", kind == "RATE_LIMITED", kind == "RATELIMITED":
		return RateLimited(c.Name, retryAfter(head.Header, now))
	case head.Status == http.StatusUnauthorized, kind == "AUTHENTICATION_ERROR":
		return c.Transport.LoggedOut()
	case head.Status == http.StatusNotFound, kind == "NOT_FOUND", strings.HasPrefix(detail, "Entity not found"):
		return c.notFound(detail)
	case head.Status >= http.StatusInternalServerError:
		return fault.New(CodeFailed, "%s API error: %d%s", c.Name, head.Status, aside(detail)).WithHint("Try again later")
	case head.Status == http.StatusOK && isServersFault(kind, detail):
		return fault.New(CodeFailed, "%s API error: %s", c.Name, detail).WithHint("Try again later")
	}
	return fault.New(CodeRefused, "%s API error: %s", c.Name, cmp.Or(detail, strconv.Itoa(head.Status))).
		WithHint("Check on %s that this is possible, and that your login is allowed to do it", c.Name)
}

// isServersFault reads an error of GraphQL, which comes with the status 200.
func isServersFault(kind, detail string) bool {
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(detail), phrase) }
	untyped := says("something went wrong") || says("internal server error") || says("timeout") || says("timed out")
	return kind == "INTERNAL" || kind == "SERVICE_UNAVAILABLE" || (kind == "" && untyped)
}

// lacksOnlyPermissions reports whether all errors of a GraphQL reply are fields that the login may not read.
func lacksOnlyPermissions(head Head, body string) bool {
	other := func(problem gjson.Result) bool {
		return problem.Get("type").String() != "FORBIDDEN" || !problem.Get("path").IsArray()
	}
	return head.Status == http.StatusOK && !slices.ContainsFunc(gjson.Get(body, "errors").Array(), other)
}

// detailOf finds the words of a failure, wherever a service puts them.
func detailOf(body string) string {
	if !gjson.Valid(body) {
		return ""
	}
	// GitHub's "Validation Failed" may name only a field and a code.
	if first := gjson.Get(body, "errors.0"); first.Get("code").Exists() && first.Get("message").String() == "" {
		return Line(gjson.Get(body, "message").String() + ": " + first.Get("field").String() + " " + first.Get("code").String())
	}
	places := []string{"errors.0.message", "error_description", "message.0", "message", "errorMessages.0", "errors.@values.0", "error"}
	for _, place := range places {
		if text := gjson.Get(body, place).String(); text != "" {
			return Line(text)
		}
	}
	return ""
}

// retryAfter is how long a rate limit lasts, or a minute if the server does not say.
func retryAfter(header http.Header, now time.Time) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return at.Sub(now)
	}
	if at, err := strconv.ParseInt(cmp.Or(header.Get("X-Ratelimit-Reset"), header.Get("Ratelimit-Reset")), 10, 64); err == nil {
		return time.Unix(at, 0).Sub(now)
	}
	if at, err := strconv.ParseInt(header.Get("X-Ratelimit-Requests-Reset"), 10, 64); err == nil {
		return time.UnixMilli(at).Sub(now)
	}
	return time.Minute
}

// inMinutes formats a wait. It rounds up, so that whoever waits that long is not early, and gives at least one
// minute, since the server's clock may differ.
func inMinutes(wait time.Duration) string {
	return strconv.Itoa(max(1, int(math.Ceil(wait.Minutes())))) + "m"
}

func aside(detail string) string {
	if detail == "" {
		return ""
	}
	return " (" + detail + ")"
}

// Malformed is the error for a reply that is not what the service's API describes.
func (c *Client) Malformed(why string) error {
	return fault.New(CodeFailed, "Malformed response: %s", why).
		WithHint("Check that the address is that of a %s server, and that no proxy answers in its place", c.Name)
}

// Require is Malformed if reply lacks one of the fields.
func (c *Client) Require(reply gjson.Result, fields ...string) error {
	for _, field := range fields {
		if !reply.Get(field).Exists() {
			return c.Malformed("missing '" + field + "' field")
		}
	}
	return nil
}

// Denied is the error for something that the login may not read.
func (c *Client) Denied(what string) error {
	return fault.New(CodeRefused, "Your %s login may not read %s", c.Name, what).WithHint("Give its token the permission for that")
}

func (c *Client) notFound(detail string) error {
	return fault.New(CodeNotFound, "Not found on %s%s", c.Name, aside(detail)).
		WithHint("Check the name, and that your %s login may see it", c.Name)
}

func (c *Client) tooLarge(limit int) error {
	return fault.New(CodeTooLarge, "%s's reply is over the limit of %d MB", c.Name, limit>>20).
		WithHint("Read it on %s's own pages", c.Name)
}

func (c *Client) timedOut(deadline time.Duration) error {
	return fault.New(CodeTimedOut, "%s did not answer within %s", c.Name, deadline).
		WithHint("Check your network connection and try again.")
}

func unreachable(detail string) error {
	return fault.New(CodeUnreachable, "Network error: %s", Line(detail)).
		WithHint("Check your network connection and try again.")
}
