package apiclient

import (
	"testing"

	"github.com/iterative-works/iw/internal/fault"
)

func TestComplaintsOfTheRealPrograms(t *testing.T) {
	for complaint, want := range map[string]fault.Code{
		"ERROR\n\n  With OAuth2 is enabled and when no Refresh Token is available an OAuth2 Access Token is required.": CodeLoggedOut,
		"ERROR\n\n  X git.example.com has not been authenticated with glab.":                                           CodeFailed, // also said of a good token in the environment
		"ERROR\n\n  404 Not Found.": CodeNotFound,
		`Post "https://127.0.0.1:3999/api/graphql": dial tcp 127.0.0.1:3999: connect: connection refused`: CodeUnreachable,
	} {
		if err := (&CLI{Program: "glab"}).explain(1, complaint); !fault.Is(err, want) {
			t.Errorf("%q: got %+v, want %s", complaint, fault.From(err), want)
		}
	}
}
