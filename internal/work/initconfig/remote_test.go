package initconfig

import "testing"

func TestParseRemote(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]remoteURL{
		"git@github.com:acme/shop.git":                   {"github.com", "acme/shop", "https://github.com"},
		"https://me:p@ss@GitHub.com/acme/shop.git/":      {"github.com", "acme/shop", "https://github.com"},
		"ssh://git@ssh.github.com:443/acme/shop":         {"github.com", "acme/shop", "https://github.com"},
		"ssh://git@gitlab.example.com:2222/a/b/c.git":    {"gitlab.example.com", "a/b/c", "https://gitlab.example.com"},
		"http://oauth2:token@git.example.com:8080/a/b.c": {"git.example.com", "a/b.c", "http://git.example.com:8080"},
		"/srv/gitlab/shop.git":                           {},
		"../gitlab:x/shop":                               {},
		"file:///srv/gitlab/shop.git":                    {},
	} {
		if got := parseRemote(address); got != want {
			t.Errorf("%s: got %+v, want %+v", address, got, want)
		}
	}
}

func TestSuggestPrefix(t *testing.T) {
	t.Parallel()
	for repository, want := range map[string]string{"a/iw-cli": "IWCLI", "a/b/my_site.v2": "MYSITEV", "a/a-very-long-name": "AVERYLONGN", "a/k8": ""} {
		if got := suggestPrefix(repository); got != want {
			t.Errorf("%s: got %q, want %q", repository, got, want)
		}
	}
}
