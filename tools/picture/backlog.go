package main

import (
	"os"
	"path/filepath"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/testenv"
)

const backlogConfig = `tracker { type = gitea, teamPrefix = SHOP }
hooks.check = "test ! -e broken"
agent = claude
agents.claude.run = "standin"
`

// turn is what the stand-in does with each message. It leaves each issue in another stage.
const turn = `
case $IW_KEY in
SHOP-153) [ ! -e broken ] || exec sleep 600; touch broken ;;
SHOP-154)
	clear
	printf '%s\n' '────────────────────────' ' Bash command: npm run db:reset' ' Do you want to proceed?' ' ❯ 1. Yes' '   2. No'
	iw agent report blocked
	exec sleep 600 ;;
SHOP-156) echo again >>broken ;;
esac
echo work >>"$IW_KEY"
git add . && git commit -qm "Work on $IW_KEY"
`

// withTempDir gives a mock its folder.
type withTempDir struct {
	testenv.T
	dir string
}

func (t withTempDir) TempDir() string { return t.dir }

// stageBacklog makes a repository whose issues are on a mock Gitea, and returns its folder.
func stageBacklog(t testenv.T, s *testenv.Server) string {
	host := mock.Start(withTempDir{t, s.Dir}, mock.Gitea())
	host.With(fillBacklog)
	standins, err := filepath.Abs("testdata/bin")
	if err != nil {
		t.Fatal(err)
	}
	s.Setenv(host.Env...)
	s.Setenv("PATH="+filepath.Join(s.Root, "bin")+":"+standins+":"+os.Getenv("PATH"), "STANDIN_WORK="+s.Write("turn", turn))
	dir := s.Repo("shop")
	s.Write(filepath.Join(dir, ".iw/config.conf"), backlogConfig)
	s.Run(dir, "sh", "-ec", "git add .; git commit -qm 'Configure iw'")
	host.Adopt(s.Home, dir)
	s.Run(dir, "sh", "-ec", "iw trust --yes")
	return dir
}

// fillBacklog assigns SHOP-151 to SHOP-156. CI passes, but never ends for SHOP-152.
func fillBacklog(w *mock.World) {
	for number := 1; number <= 156; number++ {
		w.AddIssue(mock.Issue{Title: "An issue", Mine: number > 150})
	}
	w.Issues[155-1].BlockedBy = []int{152}
	w.Checks = map[string][]mock.Check{}
	w.BeforeRequest = func() {
		for _, pull := range w.Pulls {
			check := mock.Check{ID: pull.Number, Name: "unit tests", Outcome: forge.Passed}
			if pull.Branch == "SHOP-152" {
				check.Outcome = forge.Pending
			}
			w.Checks[pull.Head] = []mock.Check{check}
		}
	}
}
