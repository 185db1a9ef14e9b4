package copyfiles

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
)

func TestCopiesKeepContentModesTimesAndLinks(t *testing.T) {
	o := trees(t, `put config/app.yml`)
	sh(t, o.From, `put .env config/a.local.yml deep/er/b.key data/run data/ro/f other
		chmod 600 .env; chmod 777 data/run; chmod 700 deep; mkdir data/empty; chmod 555 data/ro
		touch -t 202001020304 .env; ln -s ../../elsewhere data/link`)
	t.Cleanup(func() {
		for _, dir := range []string{o.From, o.To} {
			_ = os.Chmod(filepath.Join(dir, "data/ro"), 0o700)
		}
	})
	done := 0
	o.Copy, o.Progress = []string{"./.env", "config/*.{yml,yaml}", "**/*.key", "data/", "data/run"}, func(n int) { done = n }
	expect(t, apply(t, o), ".env config/a.local.yml data/link data/ro/f data/run deep/er/b.key", "")
	if done != 6 {
		t.Errorf("progress ended at %d", done)
	}
	for _, name := range []string{".env", "deep", "data/run", "data/ro", "data/empty", "data/link"} {
		if got, want := stat(t, o.To, name).Mode(), stat(t, o.From, name).Mode(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
	from, to := stat(t, o.From, ".env"), stat(t, o.To, ".env")
	if os.SameFile(from, to) || !from.ModTime().Equal(to.ModTime()) {
		t.Error(".env is not a separate file with the same time")
	}
	sh(t, o.To, `test "$(cat data/ro/f)" = data/ro/f; test "$(readlink data/link)" = ../../elsewhere; echo mine >.env`)
	expect(t, apply(t, o), "", "")
	sh(t, o.To, `test "$(cat .env)" = mine`)
}

func TestTrackedPathsAreTheBranchs(t *testing.T) {
	o := trees(t, `put dropped`)
	sh(t, o.From, `put .env sparse; echo edited >README`)
	sh(t, o.To, `git rm -q dropped; echo theirs >.env; put sparse; git add -A; git update-index --skip-worktree sparse; rm sparse`)
	o.Copy = []string{"README", "*"}
	expect(t, apply(t, o), "", "", `"README" matches only what git tracks`, `".env" is skipped`, `"sparse" is skipped`)
	sh(t, o.To, `test "$(cat .env README)" = "theirs
README"; test ! -e dropped; test ! -e sparse`)
}

func TestStaysInsideBothTrees(t *testing.T) {
	o := trees(t, `put public/index`)
	sh(t, o.From, `put ../outside/secret a/.env b/.env; mkdir ../drop; ln -s ../outside door`)
	sh(t, o.To, `ln -s ../drop a; ln -s public b`)
	o.Copy = []string{"../outside/*", filepath.Join(o.From, "../outside/secret"), "{..,x}/outside/secret", "door/secret", "door/*", "**/secret", ".git/config", "*/.env", "[", "none"}
	o.Link = []string{"../outside"}
	expect(t, apply(t, o), "", "", "leads outside", "leads outside", "leads outside", "matches nothing", "follows no link", "follows no link",
		"matches nothing", "matches nothing", `"a/.env" is skipped`, `"b/.env" is skipped`, "syntax error", `"none" matches nothing`)
	sh(t, o.To, `test ! -e ../drop/.env; test ! -e public/.env`)
}

func TestLeavesOtherRepositoriesAndFIFOs(t *testing.T) {
	o := trees(t, ``)
	sh(t, o.From, `git worktree add -q wt/inner; git init -q --template= wt/clone; put wt/inner/.env wt/clone/.env wt/.env; mkfifo pipe .worktreeinclude`)
	o.Copy = []string{"**/.env", "pipe/*", "wt/inner", "."}
	got := apply(t, o)
	if len(got.Warnings) != 6 || untracked(t, o.To) != "wt/.env" {
		t.Errorf("got %q, and the worktree has %s", got, untracked(t, o.To))
	}
	sh(t, o.To, `test -f .git; test ! -e pipe; test ! -e wt/inner`)
}

func TestWorktreeinclude(t *testing.T) {
	o := trees(t, `printf '.env*\ncache/\n*.log\n' >.gitignore; put .env.example; git add -f .env.example`)
	sh(t, o.From, `put .env .env.prod app/.env cache/a/b top.log app/deep.log notes.txt
		git worktree add -q cache/inner; put cache/inner/.env
		printf '\357\273\277.env*\r\n# comment\r\n\r\n!.env.prod\r\ncache/\r\n/*.log  \r\nnotes.txt\r\nnothing\r\n' >.worktreeinclude`)
	expect(t, apply(t, o), ".env app/.env cache/a/b top.log", "",
		`"nothing" matches nothing`, `"cache/inner" is not copied`, `"notes.txt" is not copied, since git does not ignore it`)
}

func TestLinks(t *testing.T) {
	o := trees(t, `printf 'data/big\nmodels/\n' >.gitignore; put src/a`)
	sh(t, o.From, `put data/big/x data/small models/m own`)
	sh(t, o.To, `put own`)
	o.Link, o.Copy = []string{"data/big", "models/**", "src", "own"}, []string{"data"}
	expect(t, apply(t, o), "data/small", "data/big models", `"src" matches only`, `"own" is not linked`)
	if target, _ := os.Readlink(filepath.Join(o.To, "data/big")); target != filepath.Join(o.From, "data/big") {
		t.Errorf("the link leads to %q", target)
	}
	expect(t, apply(t, o), "", "", `"src" matches only`, `"own" is not linked`)
}

func TestRerunFinishesAnInterruptedCopy(t *testing.T) {
	o := trees(t, ``)
	sh(t, o.From, `put d/a d/b d/c`)
	ctx, cancel := context.WithCancel(t.Context())
	o.Copy, o.Progress = []string{"d"}, func(int) { cancel() }
	if _, err := Apply(ctx, o); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	sh(t, o.To, "put "+tempPrefix+rand.Text())
	// A file that appears after the plan was made is kept too.
	o.Progress = func(int) { sh(t, o.To, `echo mine >d/c`) }
	got, err := Apply(t.Context(), o)
	must(t, err)
	expect(t, got, "d/b", "")
	sh(t, o.To, `test "$(cat d/c)" = mine`)
	if got := untracked(t, o.To); got != "d/a d/b d/c" {
		t.Errorf("the worktree has %s", got)
	}
}

func TestPlanBeforeTheWorktreeExists(t *testing.T) {
	o := trees(t, ``)
	sh(t, o.From, `put .env data/x`)
	o.To, o.Copy, o.Link = o.To+"-new", []string{"**"}, []string{"data"}
	got, err := Plan(t.Context(), o)
	must(t, err)
	expect(t, got, ".env", "data")
	if paths.Exists(o.To) {
		t.Error("Plan made the folder")
	}
}

func TestNoGitUnlessSomethingMatches(t *testing.T) {
	t.Setenv("PATH", "")
	o := Options{From: t.TempDir(), To: t.TempDir()}
	expect(t, apply(t, o), "", "")
	o.Copy = []string{".env"}
	expect(t, apply(t, o), "", "", "matches nothing")
}

func TestGitIgnoresEveryLink(t *testing.T) {
	o := trees(t, `printf 'vendor/\n!wanted\n' >.gitignore`)
	sh(t, o.From, `put vendor/x plain 'a [b]* ' '#hash' wanted 'two
lines'; mkdir .git/info; printf mine >.git/info/exclude`)
	o.Link = []string{"vendor", "plain", "a *", "#hash", "wanted", "two*"}
	got, err := Apply(t.Context(), o)
	must(t, err)
	expect(t, got, "", "#hash a [b]*  plain two\nlines vendor", `"wanted" is not linked`)
	sh(t, o.To, `put mine sub/plain 'a b'; git add -A; test "$(git diff --cached --name-only)" = "a b
sub/plain"`)

	sh(t, o.From, `git worktree add -q ../second; cp .git/info/exclude ../before`)
	o.To = filepath.Join(o.To, "../second")
	_, err = Apply(t.Context(), o)
	must(t, err)
	sh(t, o.From, `cmp .git/info/exclude ../before`)
}

func TestAFolderThatIsPartlyTrackedHasItsIgnoredPartsLinked(t *testing.T) {
	o := trees(t, `printf 'local/\n*.bin\n' >.gitignore; put tools/kept/gate`)
	sh(t, o.From, `put tools/local/x tools/kept/a.bin tools/draft`)
	o.Link = []string{"tools"}
	expect(t, apply(t, o), "", "tools/kept/a.bin tools/local")
	sh(t, o.To, `test -f tools/local/x; test ! -L tools/kept; test -z "$(git status --porcelain)"`)
	sh(t, o.From, `test "$(git status --porcelain)" = "?? tools/draft"`)
}

func TestAFolderThatLeadsBackIsLeftOut(t *testing.T) {
	o := trees(t, `printf 'included/\n' >.gitignore; echo included/ >.worktreeinclude; put src/main.c`)
	sh(t, o.From, `for env in .venv 'api/[env]' editable included moved movable; do put "$env/pyvenv.cfg" "$env/bin/activate"; done
		echo "VIRTUAL_ENV=$PWD/.venv" >.venv/bin/activate
		echo 'export VIRTUAL_ENV="/where/it/was"' >moved/bin/activate
		echo "#!$PWD/api/[env]/bin/python" >'api/[env]/bin/pytest'
		echo "#!$PWD/included/bin/python" >included/bin/pip
		put editable/lib/python3/site-packages/x; echo "MAPPING = {'app': '$PWD/src'}" >editable/lib/python3/site-packages/__editable___app_finder.py
		put build/a.o src/.env; echo "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" | tee build/CMakeCache.txt >src/CMakeCache.txt`)
	o.Copy = []string{"{.venv,api,editable,mov*,build,src}"}
	expect(t, apply(t, o), "movable/bin/activate movable/pyvenv.cfg src/.env", "",
		`".venv" is a virtualenv`, `"api/[env]" is a`, `"build" is a CMake`, `"editable" is a`, `"included" is a`, `"moved" is a`, `"src" is a CMake`)
	sh(t, o.To, `test ! -e .venv; test ! -e build; test ! -e included`)
}

func TestACopiedLinkLeadsToTheWorktreesOwnFile(t *testing.T) {
	o := trees(t, `put packages/ui/index`)
	sh(t, o.From, `put deps/real big/data; ln -s "$PWD/packages/ui" deps/ui; ln -s "$PWD/deps/real" deps/alias; ln -s "$PWD/big" deps/big`)
	o.Copy = []string{"deps"}
	apply(t, o)
	sh(t, o.To, `test deps/ui -ef packages/ui; test deps/alias -ef deps/real; test -f deps/big/data`)
}
