package group

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/start"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GITEA_TOKEN", mock.Token)
	_ = os.Setenv("IW_CHECKS_GRACE", "0")
	os.Exit(m.Run())
}

const key = "SHOP-1"

// scene is the trusted project app, with the repositories web and docs beside it.
type scene struct {
	*projecttest.Fixture
	t *testing.T
	// hosts are set by host.
	hosts map[string]*mock.Host
}

func newScene(t *testing.T) scene {
	s := scene{Fixture: projecttest.New(t, `repos { web.path = "../web", docs.path = "../docs" }`), t: t, hosts: map[string]*mock.Host{}}
	for _, name := range []string{"web", "docs"} {
		s.Run(s.Main, "git", "clone", "-q", "--template=", ".", s.main(name))
		s.Run(s.main(name), "git", "remote", "remove", "origin")
	}
	s.Trust()
	return s
}

// main is a repository's main checkout, and dir the issue's worktree there.
func (s scene) main(repo string) string { return filepath.Join(filepath.Dir(s.Main), repo) }
func (s scene) dir(repo string) string  { return s.main(repo) + "-" + key }

func (s scene) project(repo string) *project.Project {
	p, err := project.Load(s.t.Context(), s.main(repo), s.Project().Connect())
	s.must(err)
	return p
}

// configure replaces a repository's file, and trusts it.
func (s scene) configure(repo, format string, args ...any) {
	s.Write(filepath.Join(s.main(repo), ".iw/config.conf"), fmt.Sprintf(format, args...))
	gate, err := hosting.Consent(s.t.Context(), s.project(repo), op.Unattended())
	s.must(err)
	_, err = gate.Trust(s.t.Context(), consent.TrustOptions{Yes: true})
	s.must(err)
}

// host gives each repository a forge of its own, whose issue 1 is not the others'.
func (s scene) host() {
	for _, repo := range []string{"app", "web", "docs"} {
		s.hosts[repo] = mock.Start(s.t, mock.Gitea())
		home := *s.Home
		home.Root = s.main(repo) + "-host"
		s.hosts[repo].Adopt(&home, s.main(repo))
		s.hosts[repo].With(func(w *mock.World) { w.AddIssue(mock.Issue{Title: "The ticket of " + repo}) })
		s.configure(repo, "tracker { type = gitea, teamPrefix = SHOP }\n%s", map[string]string{"app": `repos { web.path = "../web", docs.path = "../docs" }`}[repo])
	}
}

func (s scene) tryStart(with ...string) error {
	_, err := Start(s.t.Context(), s.Project(), s.Caller(), start.Issue{Key: key}, start.Options{NoFocus: true, NoFetch: true}, with)
	return err
}

// started has both members, and a commit in each of these repositories.
func (s scene) started(committed ...string) scene {
	s.must(s.tryStart("web", "docs"))
	for _, repo := range committed {
		s.Commit(s.dir(repo), "work", repo)
	}
	return s
}

func (s scene) issue() *Issue { return Of(s.t.Context(), s.Project(), s.Caller(), s.Checkout(key)) }

func (s scene) remove(opts remove.Options) (project.Report, error) {
	return remove.Remove(s.t.Context(), s.Project(), s.Caller(), remove.TargetOf(s.Checkout(key)), opts)
}

// having names the repositories that have a file, which is relative to the folder that place gives.
func (s scene) having(place func(repo string) string, file string) string {
	var repos []string
	for _, repo := range []string{"app", "web", "docs"} {
		if paths.Exists(filepath.Join(place(repo), file)) {
			repos = append(repos, repo)
		}
	}
	return strings.Join(repos, " ")
}

func (s scene) worktrees() string { return s.having(s.dir, ".git") }

func (s scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%+v", fault.From(err))
	}
}

func (s scene) fails(err error, code fault.Code, words string) {
	s.t.Helper()
	if failed := fault.From(err); !fault.Is(err, code) || !strings.Contains(failed.Message+"\n"+failed.Hint, words) {
		s.t.Fatalf("got %+v, want %s and %q", failed, code, words)
	}
}

func (s scene) is(got, want any) {
	s.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Fatalf("got %q, want %q", fmt.Sprint(got), fmt.Sprint(want))
	}
}
