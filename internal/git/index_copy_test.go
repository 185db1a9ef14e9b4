package git

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// largeCheckout has enough files for its index to be copied.
type largeCheckout struct {
	Worktree
	home *testenv.Home
	t    *testing.T
}

func newLargeCheckout(t *testing.T) largeCheckout {
	home := testenv.NewHome(t)
	dir := home.Repo("app")
	for n := range 150 {
		home.Write(filepath.Join(dir, fmt.Sprintf("d%d/e%d/f%d", n%3, n%2, n)), "old\n")
	}
	c := largeCheckout{At(dir), home, t}
	c.sh("mkdir .git/info; git add .; git commit -qm files")
	return c
}

func (c largeCheckout) sh(script string) { c.home.Run(c.Dir, "sh", "-ec", script) }

// check compares Status with a git that has no cache.
func (c largeCheckout) check(after string) {
	c.t.Helper()
	got, err := c.Status(c.t.Context(), true)
	want := parseStatus(c.home.Run(c.Dir, "git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-z", "--no-renames"))
	if err != nil || !reflect.DeepEqual(got, want) {
		c.t.Fatalf("got %v, %v\nwant %v\nafter %s", got, err, want, after)
	}
}

func (c largeCheckout) copies() []string {
	found, _ := filepath.Glob(filepath.Join(c.copiesDir(), "*"))
	return found
}

// Git doubts its cache of whatever changed in the present second, which would hide a fault in that cache.
func (c largeCheckout) settle() {
	second := func() int64 {
		info, err := os.Stat(c.home.Write("clock", "tick"))
		if err != nil {
			c.t.Fatal(err)
		}
		return info.ModTime().Unix()
	}
	lastChange := second()
	testenv.Eventually(c.t, "the file system's next second", func() bool { return second() > lastChange })
	c.check("a pause")
}

func TestTheCopyMissesNoChange(t *testing.T) {
	t.Parallel()
	changes := []string{
		`touch $d/new`, `rm -f $d/new`, `mkdir -p $d/x/y`, `mkdir -p $d/x/y; touch $d/x/y/z`, `rm -f $d/x/y/z`, `rm -rf $d/x`,
		`mkdir -p $d/x/y; touch $d/x/y/a.log`, `echo '*.log' >$d/.gitignore`, `echo 'new  ' >$d/.gitignore`, `rm -f $d/.gitignore`,
		`echo z >.git/info/exclude`, `echo x >.git/info/exclude`, `git init -q $d/x/y`,
		`echo $n | tee $d/f1* >/dev/null`, `rm -f $d/f2*`, `git add --ignore-errors $d || true`, `git rm -rq --cached -f --ignore-unmatch $d/f3*`,
		`git commit -q --allow-empty -m more`, `git reset -q --soft HEAD^`,
	}
	c := newLargeCheckout(t)
	c.sh("for n in 1 2 3 4 5 6 7 8; do git commit -q --allow-empty -m $n; done")
	random := rand.New(rand.NewPCG(17, 3))
	var history []string
	for range testenv.Rounds(25) {
		c.settle()
		for range 6 {
			script := fmt.Sprintf("d=d%d/e%d; n=%03d; %s", random.IntN(2), random.IntN(2), random.IntN(1000), changes[random.IntN(len(changes))])
			history = append(history, script)
			c.sh(script)
			c.check(strings.Join(history, "\n"))
		}
	}
}

func TestTheCopyIsKeptAndTheIndexIsNotWritten(t *testing.T) {
	t.Parallel()
	c := newLargeCheckout(t)
	index := filepath.Join(c.Admin, "index")
	before := copyName(index)
	c.settle()
	if len(c.copies()) != 1 || copyName(index) != before {
		t.Fatalf("the copies are %q, and the index went from %s to %s", c.copies(), before, copyName(index))
	}
	if data, _ := os.ReadFile(c.copies()[0]); bytes.Contains(data, []byte("UNTR")) != foldersKeepTimes(c.Dir) {
		t.Error("the copy's untracked cache does not go with the file system")
	}
	c.sh("touch -r d0 .git/then; touch d0/unpacked; touch -r .git/then d0; mkdir d1/empty")
	c.check("a folder's time was set back")
	c.sh("git init -q d1/empty")
	c.check("a repository was made in an empty folder")
	c.check("nothing")
	c.sh("echo damaged >" + c.copies()[0])
	c.check("damage")
	c.sh("echo new >d0/e0/f0; git add d0")
	c.check("an add")
	if len(c.copies()) > 1 {
		t.Errorf("the copies are %q", c.copies())
	}
}

func TestAChangeDuringAStatusShowsInTheNext(t *testing.T) {
	t.Parallel()
	c := newLargeCheckout(t)
	c.sh("touch d0/e0/first")
	index := c.linkIndex()
	if _, ok := index.status(t.Context(), []string{"status"}); !ok {
		t.Fatal("the status failed")
	}
	// As if git had passed the folder by now, and wrote the index only in a later second.
	c.sh("touch d0/e0/second; touch -t 203701010000 " + index.draft)
	index.keep()
	c.check("a slow status")
}

func TestTheIndexOfASubmoduleIsNotWritten(t *testing.T) {
	t.Parallel()
	c := newLargeCheckout(t)
	c.sh("git -c protocol.file.allow=always submodule -q add " + c.home.Repo("lib") + " lib; git commit -qm lib")
	c.sh("cd lib; touch file; git add file; touch -t 202001010000 file ../.git/index")
	inner := filepath.Join(AdminOf(filepath.Join(c.Dir, "lib")), "index")
	before, _ := os.ReadFile(inner)
	c.check("an edit in a submodule")
	if after, _ := os.ReadFile(inner); !bytes.Equal(before, after) || len(c.copies()) != 1 {
		t.Errorf("it was written, or the copies are not one: %q", c.copies())
	}
}
