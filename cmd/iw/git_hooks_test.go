package main

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
)

func (p *project) gitHook(name, script string) {
	p.Write(filepath.Join(p.dir, ".git/hooks", name), "#!/bin/sh\n"+script+"\n")
}

func TestAGitHookThatRunsIWWorksOrFailsAtOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ hook, inner, outer, want string }{
		{"post-checkout", "iw pane IW-3 shell", "start IW-3", "runs inside 'iw start IW-3'"},
		{"post-checkout", "iw path IW-3", "start IW-3", "app-IW-3\nexit 0"},
		{"post-checkout", "iw close IW-1", "start IW-3", "exit 0"},
		{"reference-transaction", "iw start IW-4", "start IW-3", "runs inside 'iw start IW-3'"},
		{"post-merge", "iw merge IW-2 --squash", "merge IW-1", "runs inside 'iw merge IW-1'"},
	} {
		t.Run(c.hook+" "+c.inner, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, testenv.Tmux, "")
			p.startWithCommit("IW-1")
			p.startWithCommit("IW-2")
			p.gitHook(c.hook, `rm "$0"; { `+c.inner+`; echo "exit $?"; } >~/inner 2>&1`)
			p.iw(strings.Fields(c.outer)...)
			if got := read(p.Dir, "inner"); !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAGitHookMayLeaveIWToWaitInTheBackground(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.gitHook("post-checkout", `{ iw pane IW-1 shell; echo "exit $?"; } >~/inner 2>&1 &`)
	p.iw("start", "IW-1")
	testenv.Eventually(t, "the hook's iw", func() bool { return strings.Contains(read(p.Dir, "inner"), "exit ") })
	if got := read(p.Dir, "inner"); !strings.Contains(got, "exit 0") {
		t.Error(got)
	}
}

func TestCtrlCEndsAPostMergeHook(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.startWithCommit("IW-1")
	p.gitHook("post-merge", "touch ~/reached; sleep 600")
	merge, err := p.command("merge", "IW-1").Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the hook", func() bool { return paths.Exists(filepath.Join(p.Dir, "reached")) })
	_ = merge.Signal(syscall.SIGINT)
	if merge.Wait() == nil {
		t.Error("the interrupted merge succeeded")
	}
	if got := p.git("log", "-1", "--format=%s") + p.git("status", "--porcelain"); got != "IW-1" {
		t.Errorf("the main checkout is at %q", got)
	}
}

func TestMergeInABloblessClone(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.Run(p.Root, "sh", "-ec", `mv app origin; cd origin; git config uploadpack.allowFilter true
		seq 30 >f; git add f; git commit -qm f; git branch IW-1
		for n in 31 32; do seq $n >f; git commit -qam $n; done
		git switch -q IW-1; seq 0 30 >f; git commit -qam zero; git switch -q main
		git clone -q --filter=blob:none "file://$PWD" ../app`)
	p.iw("start", "IW-1")
	p.iw("merge", "IW-1")
	if got := read(p.dir, "f"); !strings.HasPrefix(got, "0\n") || !strings.HasSuffix(got, "32\n") {
		t.Errorf("got %q", got)
	}
}
