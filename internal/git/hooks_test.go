package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

func mustFind(t *testing.T, dir string) *Repo {
	t.Helper()
	r, err := Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// A git before 2.54 runs only the file, and so must iw.
func TestPostCheckoutRunsWhatGitWould(t *testing.T) {
	t.Parallel()
	const hooks = `mkdir .git/hooks; echo 'echo file "$@" "${PWD##*/}" "$GIT_DIR" >&2' >.git/hooks/post-checkout; chmod +x .git/hooks/*
		for name in z a off other; do git config hook.$name.command "echo $name \$GIT_DIR"; done
		for name in z a off; do git config hook.$name.event post-checkout; done
		git config hook.other.event pre-commit; git config hook.off.enabled false
	`
	for _, more := range []string{"", "git config hook.post-checkout.enabled false", "git config --add hook.z.event ''", "rm .git/hooks/*"} {
		h := testenv.NewHome(t)
		main := h.Repo("app")
		want := h.Run(main, "sh", "-ec", hooks+more+"\ngit worktree add -q ../w 2>&1")
		var got strings.Builder
		err := mustFind(t, main).Hooks().PostCheckout(t.Context(), filepath.Join(h.Root, "w"), &got)
		if err != nil || strings.TrimSuffix(got.String(), "\n") != want {
			t.Errorf("after %q: %v\n got %q\nwant %q", more, err, got.String(), want)
		}
	}
}

func TestWithoutHooksSilencesBothKinds(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	main := h.Repo("app")
	h.Write(main+"/.git/hooks/reference-transaction", "exit 1")
	h.Run(main, "sh", "-ec", "git config hook.no.event reference-transaction; git config hook.no.command false")
	if _, err := mustFind(t, main).Text(t.Context(), WithoutHooks("branch", "new")...); err != nil {
		t.Error(err)
	}
}

func TestAPostMergeHookSeesAnOrdinaryCheckout(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	main := h.Repo("app")
	other := h.Repo("other")
	h.Write(main+"/.git/hooks/post-merge", "git -C ../other rev-parse --absolute-git-dir >../seen")
	next := h.Run(main, "git", "commit-tree", "-p", "HEAD", "-m", "next", "HEAD^{tree}")
	err := mustFind(t, main).Advance(t.Context(), Advance{Branch: "main", From: h.Run(main, "git", "rev-parse", "HEAD"), To: next, Checkout: main}, nil)
	if seen := readLine(h.Root + "/seen"); err != nil || seen != other+"/.git" {
		t.Errorf("got %q, %v", seen, err)
	}
}

func TestACheckoutWithoutCommitsAdvances(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	main := h.Repo("app")
	tip := h.Run(main, "sh", "-ec", "echo text >file; git add file; git commit -qm file; git rev-parse HEAD; git switch -q --orphan new")
	err := mustFind(t, main).Advance(t.Context(), Advance{Branch: "new", To: tip, Checkout: main}, nil)
	if got := h.Run(main, "sh", "-ec", "git status -s; cat file; git rev-parse HEAD"); err != nil || got != "text\n"+tip {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnotherUsersRepositoryIsGitsToAllow(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	h := testenv.NewHome(t)
	t.Setenv("HOME", h.Dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	main := h.Repo("app")
	h.Run(main, "chown", "-R", "1", ".")
	if _, err := Find(t.Context(), main); run.ExitCode(err) <= 0 || !strings.Contains(err.Error(), "safe.directory") {
		t.Errorf("got %v", err)
	}
	h.Run(h.Root, "git", "config", "--global", "safe.directory", main)
	mustFind(t, main)
}
