package key

import "testing"

func TestParsePullURL(t *testing.T) {
	for text, want := range map[string]PullURL{
		"https://www.GitHub.com/acme/shop/pull/9/files#diff-1":  {"github.com", "acme/shop", 9},
		"https://gitlab.com/a/b/c/-/merge_requests/10":          {"gitlab.com", "a/b/c", 10},
		" http://git.example.com:3000/code/acme/pull/pulls/2\n": {"git.example.com", "code/acme/pull", 2}, //nolint:gocritic // as pasted
		"https://github.com/acme/shop/issues/9":                 {},
		"https://github.com/acme/shop/pull/0":                   {},
		"acme/shop/pull/9":                                      {},
	} {
		if got, isURL := ParsePullURL(text); got != want || isURL != (want.Number > 0) {
			t.Errorf("%q: got %v, %t", text, got, isURL)
		}
	}
}
