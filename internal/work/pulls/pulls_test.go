package pulls

import (
	"os"
	"strings"
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/remove"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GITEA_TOKEN", mock.Token)
	_ = os.Setenv("IW_CHECKS_GRACE", "0")
	os.Exit(m.Run())
}

// scene is a trusted project on a mock Gitea, whose SHOP-1 has one commit.
type scene struct {
	*projecttest.Fixture
	host *mock.Host
	t    *testing.T
	// dir is SHOP-1's.
	dir string
}

func newScene(t *testing.T, config string) scene {
	s := scene{Fixture: projecttest.New(t, "tracker { type = gitea, teamPrefix = SHOP }\n"+config), host: mock.Start(t, mock.Gitea()), t: t}
	s.host.Adopt(s.Home, s.Main)
	s.host.With(func(w *mock.World) { w.AddIssue(mock.Issue{Title: "Totals are a cent off"}) })
	gate, err := hosting.Consent(t.Context(), s.Project(), s.Caller())
	s.must(err)
	_, err = gate.Trust(t.Context(), consent.TrustOptions{Yes: true})
	s.must(err)
	s.dir = s.AddCheckout("SHOP-1")
	s.Commit(s.dir, "total", "0.3")
	return s
}

func (s scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s scene) fails(err error, code fault.Code, words string) {
	s.t.Helper()
	if failed := fault.From(err); !fault.Is(err, code) || !strings.Contains(failed.Message+"\n"+failed.Hint, words) {
		s.t.Fatalf("got %+v, want %s and %q", failed, code, words)
	}
}

func (s scene) tryCreate(name string) (CreateReport, error) {
	return Create(s.t.Context(), s.Project(), s.Caller(), s.Checkout(name), CreateRequest{})
}

func (s scene) create(name string) CreateReport {
	s.t.Helper()
	report, err := s.tryCreate(name)
	s.must(err)
	return report
}

func (s scene) createWith(req CreateRequest) {
	s.t.Helper()
	_, err := Create(s.t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"), req)
	s.must(err)
}

func (s scene) merge(name string, req MergeRequest) error {
	req.Method = forge.Squash
	_, err := Merge(s.t.Context(), s.Project(), s.Caller(), remove.TargetOf(s.Checkout(name)), req)
	return err
}

// number is that of an issue's pull request, or zero.
func (s scene) number(name string) int {
	s.t.Helper()
	report, err := Show(s.t.Context(), s.Project(), s.Caller(), s.Checkout(name))
	if fault.Is(err, project.CodeNoPullRequest) {
		return 0
	}
	s.must(err)
	return report.PR.Number
}

// asColleague runs a script in another clone, on a branch of the remote.
func (s scene) asColleague(branch, script string) {
	s.Sh("rm -rf ../web; git clone -q -b " + branch + " ../origin.git ../web; cd ../web; " + script)
}

func (s scene) pull(number int) (pull mock.Pull) {
	s.host.With(func(w *mock.World) { pull = *w.Pull(number) })
	return pull
}

func (s scene) tip(branch string) string { return s.Sh("git rev-parse " + branch) }

// pushed is the remote's tip of SHOP-1.
func (s scene) pushed() string {
	return s.Sh("git ls-remote origin refs/heads/SHOP-1 | cut -f1")
}

func (s scene) setCheck(outcome forge.Outcome) {
	commit := s.tip("SHOP-1")
	s.host.With(func(w *mock.World) {
		w.Checks = map[string][]mock.Check{commit: {{ID: 1, Name: "unit", Outcome: outcome, Log: "want 0.3"}}}
	})
}

func (s scene) exists(name string) bool {
	_, err := s.Project().Find(s.t.Context(), name)
	return err == nil
}

// stack starts SHOP-2 on SHOP-1, with a commit of its own.
func (s scene) stack() {
	dir := s.AddCheckout("SHOP-2")
	s.Run(dir, "git", "reset", "-q", "--hard", "SHOP-1")
	s.Commit(dir, "tax", "21%")
	child, err := s.Project().Find(s.t.Context(), "SHOP-2")
	s.must(err)
	s.must(child.Amend(func(record *project.Record) {
		record.Base = "refs/heads/SHOP-1"
		record.BaseCommit = s.tip("SHOP-1")
	}))
}
