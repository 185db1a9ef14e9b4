package landed

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// The child has the commits one, two and three of its parent b, which each script then changes.
func TestWhichInheritedCommitsMayBeLeftOut(t *testing.T) {
	t.Parallel()
	const setUp = `put 1 one f; put 10 two f; put 20 three f; git tag last
		amend() { put "$1" "$2" f; git reset -q --soft HEAD~; git commit -q --amend -m "$2"; }
		rebase() { on main; put "$1" base g; on b; git rebase -q main; }
		edit() { GIT_SEQUENCE_EDITOR="sed -i.old '$1'" git rebase -q -i start; }
	`
	for _, c := range []struct{ name, script, forkPoint, kept string }{
		{"rebased", `rebase 1`, "three", ""},
		{"amended", `amend 20 other`, "three", ""},
		{"amended, rebased and amended", `amend 20 other; rebase 1; amend 20 again`, "three", ""},
		{"squashed in place", `git reset -q --soft start; save all`, "three", ""},
		{"continued, squashed in place and amended", `put 1 more f; git reset -q --soft start; save all; amend 10 other`, "three", ""},
		{"continued and fixed up", `put 10 more f; edit '2,4s/^pick/fixup/'`, "three", ""},
		{"reset and picked again", `git reset -q --hard start; put 1 x g; git cherry-pick start..last`, "three", ""},
		{"reset", `git reset -q --hard HEAD~`, "", "three"},
		{"reset and continued", `git reset -q --hard HEAD~; put 20 other f`, "", "three"},
		{"reset and amended", `git reset -q --hard HEAD~; amend 10 other`, "two", "three"},
		{"amended and reset", `amend 20 other; git reset -q --hard HEAD~`, "", "three"},
		{"reset and rebased", `git reset -q --hard HEAD~; rebase 1`, "two", "three"},
		{"reset and squashed in place", `git reset -q --hard HEAD~; git reset -q --soft start; save all`, "two", "three"},
		{"dropped in a rebase", `edit 2d; rebase 1`, "one", "two"},
		{"begun again", `git reset -q --hard start; put 1 x g`, "", "one two three"},
		{"amended, with the reflog gone", `amend 20 other; rm -r .git/logs`, "", "three"},
		{"one of two alike is dropped", `export GIT_AUTHOR_DATE='1700000000 +0000'; put 1 a g; git commit -q --amend -m wip
			put 9 b g; git commit -q --amend -m wip; git tag -f last; edit 4d`, "", "wip wip"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			repo := home.Repo("r")
			named := strings.Replace(prelude, `save "$@"`, `save "$2"`, 1)
			ids := strings.Fields(home.Run(repo, "sh", "-ec", "{"+named+setUp+c.script+"\n} >&2; git rev-parse last b"))
			got, err := Inheritance{Last: ids[0], Base: ids[1], Refs: []string{"refs/heads/b"}}.Judge(t.Context(), repo)
			var forkPoint string
			if got.ForkPoint != "" {
				forkPoint = home.Run(repo, "git", "log", "-1", "--format=%s", got.ForkPoint)
			}
			var kept []string
			for _, described := range got.Kept {
				kept = append(kept, strings.Fields(described)[1])
			}
			if err != nil || forkPoint != c.forkPoint || strings.Join(kept, " ") != c.kept {
				t.Errorf("the fork point is at %q, kept %q, %v; want %q, %q", forkPoint, kept, err, c.forkPoint, c.kept)
			}
		})
	}
}

// Each commit adds a file of its own, so the parent has a version of a commit exactly if it has that file.
func TestNoInheritedCommitIsLeftOutUnlessTheParentHasItsFile(t *testing.T) {
	t.Parallel()
	steps := []string{
		`add`,
		`own && { echo $n >>"$(git show --format= --name-only | head -n 1)"; git commit -qam amended$n --amend; }`,
		`own && git reset -q --hard HEAD~`,
		`on main; add; on b; git rebase -q main`,
		`own && GIT_SEQUENCE_EDITOR="sed -i.old 1s/^pick/drop/" git rebase -q -i main`,
		`own && { git reset -q --soft main; save squashed$n; }`,
	}
	for seed := range testenv.Rounds(40) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			script := `n=0; add() { n=$((n+1)); echo $n >file$n; save file$n; }; own() { n=$((n+1)); test "$(git rev-parse b)" != "$(git rev-parse main)"; }
				add; add; add; git tag last`
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for range 4 {
				script += "\n" + steps[random.IntN(len(steps))]
			}
			home := testenv.NewHome(t)
			repo := home.Repo("r")
			ids := strings.Fields(home.Run(repo, "sh", "-ec", "{"+prelude+script+"\n} >&2; git rev-parse last b"))
			got, err := Inheritance{Last: ids[0], Base: ids[1], Refs: []string{"refs/heads/b"}}.Judge(t.Context(), repo)
			if err != nil {
				t.Fatal(err)
			}
			stay := home.Run(repo, "sh", "-ec", "git log --format=%s last --not b "+got.ForkPoint)
			lacking := home.Run(repo, "git", "diff", "--name-only", "--no-renames", "--diff-filter=D", "last", "b")
			if !covers(setOf(strings.Fields(stay)), setOf(strings.Fields(lacking))) || (lacking == "" && stay != "") {
				t.Errorf("the parent lacks %q, and %q stay, after:\n%s", lacking, stay, script)
			}
		})
	}
}
