package initconfig_test

import (
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/initconfig"
)

const shopOnGitHub = "git@github.com:acme/shop.git"

func TestInterviewAsksOnlyWhatIsOpen(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, remote, earlier string
		opts                  initconfig.Options
		// answers has one for each question that is to be asked.
		answers []string
		want    config.Tracker
	}{
		{
			name: "flags answer all", remote: shopOnGitHub, opts: initconfig.Options{Tracker: "linear", Team: "CORE"},
			want: config.Tracker{Type: config.Linear, Team: "CORE"},
		},
		{
			name: "empty answers take the proposals", remote: shopOnGitHub, answers: []string{"", ""},
			want: config.Tracker{Type: config.GitHub, Repository: "acme/shop", TeamPrefix: "SHOP"},
		},
		{
			name: "a no leads to the menu, and a bad choice back to it", remote: shopOnGitHub, answers: []string{"n", "99", "1", "CORE"},
			want: config.Tracker{Type: config.Linear, Team: "CORE"},
		},
		{
			name: "self-hosted GitLab", remote: "https://gitlab.example.com/acme/web/shop.git", answers: []string{"y", "WEB", ""},
			want: config.Tracker{Type: config.GitLab, Repository: "acme/web/shop", TeamPrefix: "WEB", BaseURL: "https://gitlab.example.com"},
		},
		{
			name: "the earlier prefix is proposed", remote: shopOnGitHub, opts: initconfig.Options{Force: true}, answers: []string{"", ""},
			earlier: `tracker { type = github, repository = "acme/shop", teamPrefix = OLD }`,
			want:    config.Tracker{Type: config.GitHub, Repository: "acme/shop", TeamPrefix: "OLD"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := projecttest.New(t, c.earlier)
			f.Run(f.Main, "git", "remote", "add", "origin", c.remote)
			f.User.Answers = c.answers
			if _, err := initconfig.Write(t.Context(), f.Caller(), f.Main, c.opts); err != nil {
				t.Fatal(err)
			}
			if got := f.Project().Config.Tracker; got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if len(f.User.Questions) != len(c.answers) {
				t.Errorf("it asked %q", f.User.Questions)
			}
		})
	}
}

func TestInterviewWithoutAUsableAnswerWritesNothing(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	for name, answers := range map[string][]string{
		"no answer":            nil,
		"yes to everything":    {"y", "y", "y", "linear", "CORE"},
		"an empty team":        {"linear", ""},
		"a prefix that is bad": {"github", "acme/shop", "S1"},
	} {
		f.User.Answers = answers
		_, err := initconfig.Write(t.Context(), f.Caller(), f.Main, initconfig.Options{})
		if !fault.Is(err, fault.Usage) || paths.Exists(filepath.Join(f.Main, config.ProjectFile)) {
			t.Errorf("%s: got %v, want a usage error and no file", name, err)
		}
	}
}

func TestAPersonIsAskedAgainAfterASlip(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.User.Present = true
	f.User.Answers = []string{"gitea", "acme/shop", "s1", "SHOP", "git.example.com", "https://git.example.com"}
	if _, err := initconfig.Write(t.Context(), f.Caller(), f.Main, initconfig.Options{}); err != nil {
		t.Fatal(err)
	}
	want := config.Tracker{Type: config.Gitea, Repository: "acme/shop", TeamPrefix: "SHOP", BaseURL: "https://git.example.com"}
	if got := f.Project().Config.Tracker; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
