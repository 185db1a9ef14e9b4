package carry

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

const (
	committed = `mkdir folder; for f in edited staged both deleted removed uncached mode swapped folder/inner relinked; do echo $f >$f; done
		echo '*.log' >.gitignore; git add .; git commit -qm files; git worktree add -q -b IW-1 ../target`
	everyKindOfEdit = `echo more >>edited; echo more >>staged; echo one >>both; echo new >added; echo x >forced.log; git add -f staged both added forced.log
		echo two >>both; rm deleted; git rm -q removed; git rm -q --cached uncached; chmod 700 mode
		rm swapped; mkdir swapped; echo x >swapped/below; rm -r folder; echo x >folder; ln -sf /etc relinked
		echo x >intended; git add -N intended; mkdir -p new/deep; echo x >'new/deep/-a *
b'; echo x >gone; git add gone; rm gone; echo ignored >stays.log`
	// describe prints the index, and each file that is not ignored.
	describe = `git status --porcelain=v2 -uall --no-renames
		find . -name .git -prune -o ! -name stays.log ! -type d -exec sh -c 'echo "$0 $(readlink "$0") $(ls -ld "$0" | cut -c-10) $(cat "$0" 2>/dev/null)"' {} \; | sort`
)

type pair struct {
	*projecttest.Fixture
	t        *testing.T
	repo     *git.Repo
	from, to git.Worktree
}

func newPair(t *testing.T) pair {
	f := projecttest.New(t, "")
	f.Sh(committed)
	at := func(dir string) git.Worktree { return git.Worktree{Dir: dir, Admin: git.AdminOf(dir)} }
	return pair{Fixture: f, t: t, repo: f.Project().Repo, from: at(f.Main), to: at(filepath.Join(f.Root, "target"))}
}

// move runs a script between Copy and Release, and gives what was left.
func (p pair) move(between string) []string {
	m, err := Begin(p.t.Context(), p.repo, Source{Worktree: p.from}, p.to, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	defer m.Close()
	if err := m.Copy(p.t.Context()); err != nil {
		p.t.Fatal(err)
	}
	p.Sh(between)
	if _, err := m.Release(p.t.Context()); err != nil {
		p.t.Fatal(err)
	}
	slices.Sort(m.Left)
	return m.Left
}

func TestEveryKindOfEditArrivesAsItWas(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	clean := p.Sh(describe)
	p.Sh(everyKindOfEdit)
	edited := p.Sh(describe)
	for range 2 { // the second finds nothing to do
		left := p.move("")
		if got := p.Sh("cd ../target; " + describe); got != edited || len(left) > 0 {
			t.Errorf("left %q; the target has\n%s\nwant\n%s", left, got, edited)
		}
		if got := p.Sh(describe); got != clean || p.Sh("cat stays.log; git stash list") != "ignored" {
			t.Errorf("the source has\n%s\nwant\n%s", got, clean)
		}
	}
}

func TestNeitherSideLosesItsOwnVersion(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.Sh(`for f in edited staged both mode own.log plain; do echo ours >$f; done; git add -f staged own.log
		cd ../target; echo theirs >edited; echo theirs >own.log; echo theirs >staged; git add staged; echo ours >staged`)
	left := p.move("echo later >both; git add mode")
	got := p.Sh("cat edited own.log both; git show :staged :mode; cd ../target; cat edited own.log plain; git show :staged")
	if want := "ours\nours\nlater\nours\nours\ntheirs\ntheirs\nours\ntheirs"; got != want || !slices.Equal(left, []string{"both", "edited", "mode", "own.log", "staged"}) {
		t.Errorf("left %q, and got\n%s", left, got)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.Sh("echo ours >edited; cd ../target; echo theirs >edited; git commit -qam theirs")
	load, err := Inspect(t.Context(), p.repo, Source{Worktree: p.from})
	if err != nil || !fault.Is(load.CheckFits(t.Context(), "IW-1"), codeCannotCarry) || load.CheckFits(t.Context(), "IW-1~") != nil {
		t.Errorf("a commit with another version of the file fits, or one without does not (%v)", err)
	}
	p.Sh("git commit -qam ours; ! git merge IW-1")
	if _, err := Inspect(t.Context(), p.repo, Source{Worktree: p.from}); !fault.Is(err, codeCannotCarry) {
		t.Errorf("in a merge: %v", err)
	}
}

func TestOverlap(t *testing.T) {
	t.Parallel()
	if got := overlap([]string{"same", "above", "file/below", "abo", "above2/x"}, []string{"same", "above/x", "file"}); !slices.Equal(got, []string{"same", "above", "file/below"}) {
		t.Errorf("got %q", got)
	}
}
