package start

import (
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestCarryLeavesWhatOtherWorktreesNeed(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `worktree { path = ".worktrees/{key}", copy = [local.cfg], link = [data] }`)
	f.Sh(`echo .env >>.gitignore; git add .gitignore; git commit -qm ignore; echo .env >.worktreeinclude; mkdir data; touch .env local.cfg data/rows`)
	mustStart(t, f, "IW-1", Options{})
	f.Sh("touch work")
	mustStart(t, f, "IW-2", Options{Carry: true})
	f.Sh("test ! -e work; ls .iw/config.conf .worktreeinclude local.cfg .worktrees/IW-1/data/rows")
	f.Sh("cd .worktrees/IW-2; test -L data; ls work .env local.cfg")
	if carried := optest.Events[Carried](f.User); strings.Contains(f.User.Warnings(), "nested") || !slices.Equal(carried, []Carried{{1, f.Main}}) {
		t.Errorf("carried %v, and warned:\n%s", carried, f.User.Warnings())
	}

	f.Main += "/.worktrees/IW-2"
	mustStart(t, f, "IW-3", Options{Carry: true})
	f.Sh("test ! -e work; ls data/rows local.cfg ../IW-3/work")
}

func TestCarryTakesAProjectFileThatGitKnows(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `ports = [web]`)
	f.Sh("git add .iw")
	mustStart(t, f, "IW-1", Options{Carry: true})
	f.Sh("test ! -e .iw; ls ../app-IW-1/.iw/config.conf")
}
