package main

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// A bind mount stands in for ~/code and ~/Code on macOS.
func TestAnotherSpellingIsTheSameFolder(t *testing.T) {
	t.Parallel()
	if (run.Cmd{Name: "unshare", Args: []string{"-m", "true"}}).Run(t.Context()) != nil {
		t.Skip("a mount namespace needs root")
	}
	p := newProject(t, testenv.Tmux, "")
	p.dir = p.Repo("Code/app")
	p.iw("start", "K-1")
	got := p.Run(p.Root, "unshare", "-m", "sh", "-ec", `mkdir code; mount --bind Code code; exec 2>&1
		cd code/app-K-1; echo mine >new; git add new
		iw path .; cd ../app; iw path ../app-K-1; iw path K-1
		iw start K-1 || true
		iw open K-1; iw doctor; iw rm K-1 --force; iw undo
		git -C ../app-K-1 status --porcelain`)
	if !strings.HasPrefix(got, strings.Repeat(p.worktree("K-1")+"\n", 3)) || !strings.Contains(got, "✓ Leftovers") || !strings.HasSuffix(got, "A  new") {
		t.Error(got)
	}
}
