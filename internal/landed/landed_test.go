package landed

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// prelude leaves main and the new branch b at a commit with two files of thirty
// lines. "put N TEXT FILE" commits a change to one line.
const prelude = `
seq 30 >f; seq 30 >g; git add .; git commit -qm files
git tag start; git switch -qc b
save() { git add -A; git commit -qm "$*"; }
put() { awk -v n="$1" -v t="$2" 'NR==n{$0=t}1' "$3" >.new; mv .new "$3"; save "$@"; }
on() { git switch -q "$1"; }
squash() { on main; git merge -q --squash b; save squashed; }
`

func TestOf(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, script string
		want         Status
	}{
		{"new", ``, Empty},
		{"new, base moved on", `on main; put 1 x f`, Empty},
		{"new, caught up by fast-forward", `on main; put 1 x f; on b; git merge -q main`, Empty},
		{"new, caught up by rebase", `on main; put 1 x f; on b; git rebase -q main; on main; put 2 y f`, Empty},
		{"new, caught up with a merged branch", `git switch -qc c; put 1 x f; on b; git merge -q c; on main; git merge -q --no-ff -m m c`, Empty},
		{"new, caught up with a squashed branch", `git switch -qc c; put 1 x f; on b; git merge -q c; squash`, Empty},
		{"its commit reset away", `put 1 x f; on main; put 9 y f; on b; git reset -q --hard main`, Empty},
		{"ahead", `put 1 x f`, Pending},
		{"diverged", `put 1 x f; on main; put 9 y f`, Pending},
		{"fast-forwarded", `put 1 x f; on main; git merge -q b; put 1 y f`, Landed},
		{"fast-forwarded, then caught up", `put 1 x f; on main; git merge -q b; put 1 y f; on b; git merge -q main`, Landed},
		{"rebased, then fast-forwarded", `put 1 x f; on main; put 9 y f; on b; git rebase -q main; on main; git merge -q b`, Landed},
		{"merged", `put 1 x f; on main; git merge -q --no-ff -m m b; put 1 y f`, Landed},
		{"merged, no reflog", `put 1 x f; on main; git merge -q --no-ff -m m b; rm -r .git/logs`, Landed},
		{"fast-forwarded, no reflog", `put 1 x f; on main; git merge -q b; rm -r .git/logs`, EmptyOrLanded},
		{"on a file that the base changes too often to search", `put 1 x f; on main; for n in $(seq 201); do
			printf 'commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\n'; test $n -gt 1 || echo 'from start'
			printf 'M 100644 inline f\ndata <<.\n%s\n.\n' $n; done | git fast-import --quiet`, PendingOrLanded},
		{"squashed", `put 1 x f; put 2 y g; squash`, Landed},
		{"squashed among changes to the same lines", `put 10 x f; put 10 z f; put 2 y g; on main; put 8 'a\nb\nc' f; squash; put 12 again f; git rm -q g; save gone`, Landed},
		{"squashed after merging the base in", `put 10 x f; on main; put 1 y f; on b; git merge -q -m m main; put 20 z f; squash; put 20 again f`, Landed},
		{"squashed with odd files", `printf '\0a' >bin; : >empty; chmod +x f; ln -s f ':(l)*'; git mv g 'é "g'; save odd; on main; put 1 y f; squash; rm bin; save gone`, Landed},
		{"picked one by one", `put 1 x f; put 5 y g; put 1 z f; on main; put 20 a f; git cherry-pick b~2; put 25 b f; git cherry-pick b~1 b; put 1 again f`, Landed},
		{"picked in part", `put 1 x f; put 5 y f; on main; put 20 a f; git cherry-pick b`, Pending},
		{"squashed, then continued", `put 1 x f; squash; on b; put 9 y f`, Pending},
		{"squashed, then partly taken back", `put 1 x f; put 9 y f; squash; on b; put 9 9 f`, Pending},
		{"squashed, then a new file deleted", `put 1 x f; echo n >n; save n; squash; on b; rm n; save gone`, Pending},
		{"squashed, then a deleted file brought back", `put 1 x f; rm g; save gone; squash; on b; git checkout start -- g; save back`, Pending},
		{"squashed, then a new binary deleted", `put 1 x f; printf '\0a' >bin; save bin; squash; on b; rm bin; save gone`, Pending},
		{"squashed, then a mode taken back", `put 1 x f; chmod +x g; save mode; squash; on b; chmod -x g; save back`, Pending},
		{"taken back in part, then squashed", `put 1 x f; put 9 y f; put 9 9 f; on main; put 9 z f; squash`, Landed},
		{"squashed, then made executable", `put 1 x f; squash; on b; chmod +x f; save mode`, Pending},
		{"same line added elsewhere", `put 3 '3\nnew' f; on main; put 20 '20\nnew' f`, Pending},
		{"other white space", `put 3 ' x' f; on main; put 3 '  x' f`, Pending},
		{"other binary content", `printf '\0a' >bin; save a; on main; printf '\0b' >bin; save b`, Pending},
		{"commits that cancel out", `put 1 x f; put 1 1 f; on main; put 9 y f`, Pending},
		{"unrelated history", `git checkout -q --orphan o; save root; git branch -f b`, Pending},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			repo := home.Repo("r")
			ids := strings.Fields(home.Run(repo, "sh", "-ec", "{"+prelude+c.script+"\n} >&2; git rev-parse b main start"))
			for _, start := range []string{ids[2], ""} {
				if got, err := Of(t.Context(), repo, Branch{Name: "b", Tip: ids[0], Start: start}, ids[1]); err != nil || got != c.want {
					t.Errorf("with start %q: %s, %v; want %s", start, got, err, c.want)
				}
			}
		})
	}
}

func TestAChildThatTakesBackItsParentsWorkLandsOnlyWhenTheBaseDoes(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	repo := home.Repo("r")
	ids := strings.Fields(home.Run(repo, "sh", "-ec", "{"+prelude+`
		put 1 parent f; git switch -qc child; put 1 1 f
		on main; put 20 other f; squash; put 1 1 f
		} >&2; git rev-parse child b main~ main`))
	child := Branch{Name: "child", Tip: ids[0], Start: ids[1], ForkPoint: ids[1]}
	for base, want := range map[string]Status{ids[2]: Pending, ids[3]: Landed} {
		if got, err := Of(t.Context(), repo, child, base); err != nil || got != want {
			t.Errorf("%s, %v; want %s", got, err, want)
		}
	}
}

// The patches that git writes are what grew with the square of the commits.
func TestTheSearchForASquashReadsEachCommitOnce(t *testing.T) {
	home := testenv.NewHome(t)
	repo := home.Repo("r")
	const commits = 40
	ids := strings.Fields(home.Run(repo, "sh", "-ec", "{"+prelude+`
		for n in $(seq `+strconv.Itoa(commits)+`); do echo $n >new$n; save $n; done
		on main; put 9 y f; squash
		mkdir ../bin; printf '#!/bin/sh\n%s "$@" | tee -a %s/../read\n' "$(command -v git)" "$PWD" >../bin/git; chmod +x ../bin/git
		} >&2; git rev-parse b main`))
	t.Setenv("PATH", filepath.Join(repo, "../bin")+":"+os.Getenv("PATH"))
	if got, err := (search{dir: repo, tip: ids[0], base: ids[1]}).compare(t.Context()); err != nil || got != Copied {
		t.Fatalf("%s, %v", got, err)
	}
	read, _ := os.ReadFile(filepath.Join(repo, "../read"))
	// Each file shows in its own commit, in the tip and in the squash.
	if files := strings.Count(string(read), "diff --git"); files < commits || files > 3*commits {
		t.Errorf("git wrote %d patches of files for %d commits", files, commits)
	}
}
