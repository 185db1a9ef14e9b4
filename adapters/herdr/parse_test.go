package herdr

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/port"
)

// The tokens are a stored format: a server keeps them while iw is upgraded.
func TestReadOwner(t *testing.T) {
	long := port.Ref{Dir: "/" + strings.Repeat("gone/", 60)}
	written, err := json.Marshal(ownerTokens(long))
	ok(t, err)
	for tokens, want := range map[string]port.Workspace{
		`{"iw-owner": "1/tag/repo", "iw-dir0": "Lw"}`:                      {Bound: "tag", Repo: "repo"},
		`{"iw-owner": "1/tag/repo", "iw-dir0": "L25v", "iw-dir1": "L25v"}`: {Bound: "tag", Repo: "repo", Gone: true},
		`{"iw-owner": "1/tag/repo"}`:                                       {Bound: "tag", Repo: "repo"},
		`{"iw-owner": "2/tag/repo"}`:                                       {},
		string(written):                                                    {Bound: long.Tag(), Repo: long.RepoTag(), Gone: true},
	} {
		var got port.Workspace
		readOwner(&got, gjson.Parse(tokens))
		if got.Bound != want.Bound || got.Repo != want.Repo || got.Gone != want.Gone {
			t.Errorf("%s: got %+v", tokens, got)
		}
	}
}

func TestPanesAreOrderedByAge(t *testing.T) {
	want := []port.Pane{{ID: "w1:p1"}, {ID: "w1:p9"}, {ID: "w1:pA"}, {ID: "w1:pZ"}, {ID: "w1:p0"}, {ID: "w1:p11"}}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, olderPane)
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSocket(t *testing.T) {
	for env, want := range map[string]string{
		"HOME=/h":                       "/h/.config/herdr/herdr.sock",
		"HOME=/h HERDR_SESSION=default": "/h/.config/herdr/herdr.sock",
		"HOME=/h XDG_CONFIG_HOME=/c HERDR_SESSION=work":   "/c/herdr/sessions/work/herdr.sock",
		"HOME=/h HERDR_SESSION=work HERDR_SOCKET_PATH=/s": "/s",
	} {
		if got := (&client{env: strings.Fields(env)}).socket(); got != want {
			t.Errorf("%s: got %s", env, got)
		}
	}
}
