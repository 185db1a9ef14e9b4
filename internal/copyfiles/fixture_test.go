package copyfiles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sh runs a script in dir, where "put FILE..." makes files that hold their own name.
func sh(t *testing.T, dir, script string) {
	t.Helper()
	const put = `put() { for f; do mkdir -p "$(dirname "./$f")"; printf %s "$f" >"./$f"; done; }` + "\n"
	must(t, run.Cmd{Name: "sh", Args: []string{"-exc", put + script}, Dir: dir}.Run(t.Context()))
}

// trees makes a repository, with what the script creates committed, and its worktree ../to.
func trees(t *testing.T, script string) Options {
	t.Helper()
	home := paths.Real(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	sh(t, home, `printf '[user]\nname=t\nemail=t@example.com\n' >.gitconfig
		git init -q --template= 'the $main'; cd 'the $main'; put README
		`+script+`
		git add -A; git commit -qm first; git worktree add -q ../to`)
	return Options{From: filepath.Join(home, "the $main"), To: filepath.Join(home, "to")}
}

// expect checks the paths, joined by spaces, and a part of each warning.
func expect(t *testing.T, got Result, copied, linked string, warnings ...string) {
	t.Helper()
	if strings.Join(got.Copied, " ") != copied || strings.Join(got.Linked, " ") != linked ||
		!slices.EqualFunc(got.Warnings, warnings, strings.Contains) {
		t.Errorf("\n got %q\nwant copied %q, linked %q, warnings %q", got, copied, linked, warnings)
	}
}

// apply also checks that Plan foretells it.
func apply(t *testing.T, o Options) Result {
	t.Helper()
	planned, err := Plan(t.Context(), o)
	must(t, err)
	done, err := Apply(t.Context(), o)
	must(t, err)
	if !slices.Equal(planned.Copied, done.Copied) || !slices.Equal(planned.Linked, done.Linked) {
		t.Errorf("planned %q, did %q", planned, done)
	}
	return done
}

func stat(t *testing.T, dir, name string) os.FileInfo {
	t.Helper()
	info, err := os.Lstat(filepath.Join(dir, name))
	must(t, err)
	return info
}

func untracked(t *testing.T, dir string) string {
	t.Helper()
	names, err := git.Fields(t.Context(), dir, "ls-files", "-z", "--others")
	must(t, err)
	return strings.Join(names, " ")
}
