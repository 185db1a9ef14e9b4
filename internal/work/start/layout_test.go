package start

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/remove"
)

func mustStart(t *testing.T, f *projecttest.Fixture, name string, opts Options) string {
	t.Helper()
	report := startOne(t, f, name, opts)
	if report.Error != nil {
		t.Fatal(report.Error)
	}
	return *report.Path
}

func TestEveryLayoutWorksFromALinkedWorktree(t *testing.T) {
	t.Parallel()
	const separate = `mkdir ../store; git init -q --separate-git-dir ../store/`
	for name, script := range map[string]string{
		"a separate git folder":     separate + "db",
		"one that is named .git":    separate + ".git",
		"core.worktree":             separate + `db; git config core.worktree "$PWD"`,
		"core.worktree in .git":     separate + `.git; git config core.worktree ../../app`,
		"core.worktree for all":     `git config core.worktree "$PWD"; git config extensions.worktreeConfig true`,
		"core.worktree for the one": separate + `db; git config extensions.worktreeConfig true; git config --worktree core.worktree "$PWD"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "worktree.copy = [.env]")
			f.Commit(f.Main, "a", "committed")
			f.Sh(script + "; echo edit >a; echo secret >.env")
			main := f.Main
			f.Main = mustStart(t, f, "IW-1", Options{})
			second := mustStart(t, f, "IW-2", Options{})
			got := f.Run(f.Root, "cat", main+"/a", second+"/.env", second+"/a")
			if second != main+"-IW-2" || got != "edit\nsecret\ncommitted" {
				t.Errorf("%s has %q", second, got)
			}
		})
	}
}

func TestAMainCheckoutThatGitDoesNotRecord(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	main := f.Main
	f.Sh(`git init -q --separate-git-dir ../db; git worktree add -q ../beside; git worktree add -q ../far/away`)
	f.Main = filepath.Join(f.Root, "beside")
	if found := f.Project().Repo.Main; found != main {
		t.Errorf("from beside it: %q", found)
	}
	f.Main = filepath.Join(f.Root, "far/away")
	if report := startOne(t, f, "IW-1", Options{}); report.Error == nil || !strings.Contains(report.Error.Hint, "main checkout") {
		t.Errorf("from afar: %v", report.Error)
	}
	if err := f.Project().Repo.Advance(t.Context(), git.Advance{Branch: "main", To: f.Sh("git rev-parse HEAD")}, nil); err == nil || !strings.Contains(err.Error(), "main checkout") {
		t.Errorf("moving its branch from afar: %v", err)
	}
	f.Main = main
	mustStart(t, f, "IW-1", Options{})
	f.Main = filepath.Join(f.Root, "far/away")
	if found := f.Project().Repo.Main; found != main {
		t.Errorf("from afar, after a start: %q", found)
	}
}

func TestACheckoutOverwritesNothing(t *testing.T) {
	t.Parallel()
	// A filter runs in mid-checkout: after A is written, and before the rest.
	const midway = `echo 'a filter=meddle' >.git/info/attributes; git config filter.meddle.smudge "(cd $PWD-IW-1; $0) >&2; cat"`
	for meddling, want := range map[string]string{
		"echo mine >z":                  " M z",
		"echo mine >new":                "?? new",
		"mkdir dir; echo mine >dir/b":   " M dir/b",
		"mkdir dir; echo mine >dir/new": "?? dir/new",
		"echo mine >dir":                " D dir/b\n D dir/c\n?? dir",
		"mkdir z; echo mine >z/f":       " D z",
		"echo mine >tracked.log":        " M tracked.log",
		"ln -s .. dir":                  " D dir/b\n D dir/c\n?? dir",
		"sleep 1":                       "",
	} {
		t.Run(meddling, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			f.Sh(`mkdir dir .git/info; for f in A a dir/b dir/c tracked.log z; do echo theirs >$f; done; git add .; git commit -qm files; echo '*.log' >.git/info/exclude`)
			f.Run(f.Main, "sh", "-ec", midway, meddling)
			dir := mustStart(t, f, "IW-1", Options{})
			if stale := f.Run(dir, "git", "diff-files", "--name-only", "A"); stale != "" {
				t.Error("the index is out of date")
			}
			if got := f.Run(dir, "git", "status", "--porcelain"); got != want || paths.Exists(filepath.Join(f.Root, "b")) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestACheckoutKeepsWhatWasStagedBeforeIt(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		f := projecttest.New(t, "")
		f.Sh("rm -rf .git; git init -q --object-format=" + format)
		f.Commit(f.Main, "a", "theirs")
		f.Sh(`git worktree add -q --no-checkout ../w; cd ../w; echo mine >new; git add new`)
		added := git.Addition{Dir: filepath.Join(f.Root, "w"), Commit: f.Sh("git rev-parse HEAD")}
		err := f.Project().Repo.Builder().Checkout(t.Context(), added, os.Stdin, nil)
		if got := f.Run(added.Dir, "git", "status", "--porcelain"); err != nil || got != "A  new" {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestABranchWinsOverATag(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh(`git commit -q --allow-empty -m two; git commit -q --allow-empty -m three
		git remote add origin .; git fetch -q; git branch IW-4
		for name in main origin/main IW-4 v1; do git tag $name HEAD~2; done`)
	for name, c := range map[string]struct{ base, want string }{
		"IW-1": {"main", "three"},
		"IW-2": {"main~1", "two"},
		"IW-3": {"origin/main", "three"},
		"IW-4": {"", "three"},
		"IW-5": {"v1", "Begin"},
		"IW-6": {"refs/tags/main", "Begin"},
	} {
		dir := mustStart(t, f, name, Options{Base: c.base})
		if got := f.Run(dir, "git", "log", "-1", "--format=%s"); got != c.want {
			t.Errorf("%s from %q is at %q, want %q", name, c.base, got, c.want)
		}
	}
}

// movable is Root/src/app, whose issue IW-1 has a staged file, in a folder that path gives.
func movable(t *testing.T, path string) *projecttest.Fixture {
	t.Helper()
	f := projecttest.New(t, "")
	f.Write(".config/iw/config.conf", `worktree.path = "`+path+`"`)
	f.Main = f.Repo("src/app")
	f.Run(mustStart(t, f, "IW-1", Options{}), "sh", "-ec", "echo mine >new; git add new")
	f.Backend.Open = nil
	return f
}

func TestAMoveIsMended(t *testing.T) {
	const beside = "../app-{key}"
	for name, c := range map[string]struct{ path, move, runIn, want string }{
		"the parent":                     {beside, "mv src new", "new/app", "new/app-IW-1"},
		"the parent, from the worktree":  {beside, "mv src new", "new/app-IW-1", "new/app-IW-1"},
		"the main checkout":              {beside, "mv src/app shop", "shop", "src/app-IW-1"},
		"its name, from the worktree":    {beside, "mv src/app src/shop", "src/app-IW-1", "src/app-IW-1"},
		"the worktree":                   {beside, "mv src/app-IW-1 src/other", "src/app", "src/other"},
		"with the worktree inside":       {".worktrees/{key}", "mv src/app shop", "shop", "shop/.worktrees/IW-1"},
		"from the worktree inside":       {".worktrees/{key}", "mv src/app shop", "shop/.worktrees/IW-1", "shop/.worktrees/IW-1"},
		"with worktrees in their folder": {"../trees/app/{key}", "mv src new", "new/app", "new/trees/app/IW-1"},
		"a copy":                         {beside, "cp -R src new", "new/app", "new/app-IW-1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := movable(t, c.path)
			f.Run(f.Root, "sh", "-ec", c.move)
			f.Main = filepath.Join(f.Root, c.runIn)
			if report := startOne(t, f, "IW-1", Options{}); projecttest.Code(report) != "worktree_exists" {
				t.Fatalf("start: %v", report.Error)
			}
			if report := openOne(t, f, "IW-1", Options{}); report.Error != nil {
				t.Fatal(report.Error)
			}
			dir := filepath.Join(f.Root, c.want)
			got := f.Run(dir, "sh", "-ec", "git worktree prune; git status --porcelain; git worktree list --porcelain")
			if !strings.HasPrefix(got, "A  new\n") || !strings.Contains(got, "worktree "+dir+"\n") {
				t.Errorf("got:\n%s", got)
			}
			if original := filepath.Join(f.Root, "src/app-IW-1"); name == "a copy" && !paths.Within(f.Root+"/src", git.AdminOf(original)) {
				t.Error("the original now leads to the copy")
			}
		})
	}
}

func TestAMovedBareLayoutKeepsItsMainWorktree(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh(`git clone -q --bare . ../old/app.git; git -C ../old/app.git worktree add -q ../main; mv ../old ../new`)
	for _, from := range []string{"new/app.git", "new/main"} {
		f.Main = filepath.Join(f.Root, from)
		if main := f.Project().Repo.Main; main != f.Root+"/new/main" {
			t.Errorf("from %s: %q", from, main)
		}
	}
	if _, err := f.Project().Repo.Text(t.Context(), "status"); err != nil {
		t.Error(err)
	}
}

func TestAListingMendsSubmodulesToo(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Repo("lib")
	f.Sh(`git -c protocol.file.allow=always submodule -q add ../lib deps/lib; git commit -qm lib`)
	dir := mustStart(t, f, "IW-1", Options{})
	f.Sh("mkdir ../deeper; mv ../app ../deeper/shop")
	f.Main = filepath.Join(f.Root, "deeper/shop")
	p := f.Project()
	if _, err := p.Checkouts(t.Context()); err != nil || paths.Exists(git.AdminOf(dir)) {
		t.Fatalf("mended without leave, or %v", err)
	}
	p.MayMend = true
	_, err := p.Checkouts(t.Context())
	if got := f.Run(dir+"/deps/lib", "git", "rev-parse", "--show-toplevel"); err != nil || got != dir+"/deps/lib" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFolderInDoubtKeepsItsRegistration(t *testing.T) {
	for name, script := range map[string]string{
		"both were moved apart":  "mv app-IW-1 other; mv app shop",
		"its .git file is gone":  "rm app-IW-1/.git; mv app shop",
		"its .git file is empty": ": >app-IW-1/.git; mv app shop",
	} {
		t.Run(name, func(t *testing.T) {
			f := movable(t, "../{project}-{key}")
			f.Run(f.Root+"/src", "sh", "-ec", script)
			f.Main = f.Root + "/src/shop"
			_, notRemoved := remove.Remove(t.Context(), f.Project(), f.Caller(), remove.TargetOf(f.Checkout("IW-1")), remove.Options{Force: true})
			for _, report := range []project.Report{
				startOne(t, f, "IW-1", Options{}),
				openOne(t, f, "IW-1", Options{}),
				{Error: fault.From(notRemoved)},
			} {
				if report.Error == nil || !strings.Contains(report.Error.Hint, "git worktree repair") {
					t.Errorf("got %v", report.Error)
				}
			}
			if !paths.Exists(f.Main + "/.git/worktrees/app-IW-1/index") {
				t.Error("the index is gone")
			}
		})
	}
}

func TestAStrandedWorktreeIsNotPartOfTheRepositoryAroundIt(t *testing.T) {
	f := movable(t, "../app-{key}")
	f.Run(f.Root, "sh", "-ec", "git init -q src; mkdir far; mv src/app far")
	if _, err := git.Find(t.Context(), f.Root+"/src/app-IW-1"); !fault.Is(err, git.CodeBrokenLink) {
		t.Errorf("got %v", err)
	}
}

func TestGitCrypt(t *testing.T) {
	t.Parallel()
	if _, found := run.LookPath("git-crypt"); !found {
		t.Skip("git-crypt is not on PATH")
	}
	f := projecttest.New(t, "")
	f.Sh(`git-crypt init; git-crypt init -k other
		printf 'one filter=git-crypt\ntwo filter=git-crypt-other\n' >.gitattributes
		echo 1 >one; echo 2 >two; git add .; git commit -qm secrets`)
	dir := mustStart(t, f, "IW-1", Options{})
	if got := f.Run(dir, "sh", "-ec", "cat one two; echo 3 >one; git commit -qam more; git cat-file blob HEAD:one | head -c9 | tail -c8"); got != "1\n2\nGITCRYPT" {
		t.Errorf("got %q", got)
	}
}
