package sync

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// author makes up commits.
type author struct {
	*rand.Rand
	made int
}

// commits is a script for up to most of them. Lines are few enough to conflict now and then.
func (h *author) commits(most int) string {
	var script strings.Builder
	for range 1 + h.IntN(most) {
		h.made++
		file := []string{"f", "g", "dir/h"}[h.IntN(3)]
		change := fmt.Sprintf("if test -f %s; then put %d edit-%d %[1]s; fi", file, 1+h.IntN(60), h.made)
		switch h.IntN(12) {
		case 0, 1, 2:
			change = fmt.Sprintf("mkdir -p dir; echo %d >'dir/new \"%[1]d\" é'", h.made)
		case 3:
			change = fmt.Sprintf("ln -s f link-%d", h.made)
		case 4:
			change = fmt.Sprintf("if test -f %s; then chmod +x %[1]s; fi", file)
		case 5:
			change = fmt.Sprintf("if test -f %s; then mv %[1]s moved-%d; fi", file, h.made)
		case 6:
			change = "true"
		}
		fmt.Fprintf(&script, "%s; git add -A; git commit -q --allow-empty -m 'Change %d' -m 'A body.' --author 'A%[2]d <a@example.com>' --date '@%[2]d00000000 +0130'\n", change, h.made)
	}
	return script.String()
}

func TestSyncAgreesWithGitRebaseOnto(t *testing.T) {
	for seed := range testenv.Rounds(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 15))}
			f := newFixture(t)
			branches := []string{"main"}
			base := map[string]string{}
			for n := range 2 + h.IntN(3) {
				key := fmt.Sprint("IW-", n+1)
				base[key] = branches[max(h.IntN(len(branches)), h.IntN(len(branches)))]
				f.start(key, base[key], "git tag start-"+key+"; echo own >"+key+"; save;"+h.commits(3))
				branches = append(branches, key)
			}
			keys := branches[1:]
			f.in(keys[h.IntN(len(keys))], h.commits(1))
			squashed := h.IntN(3) == 0
			if squashed {
				f.in("", "git merge -q --squash IW-1; save squashed")
			}
			f.in("", h.commits(3))

			// Git does the same to copies of the branches, in a worktree of its own.
			f.in("", "git clone -q . ../app-git; cd ../app-git; git switch -q --detach")
			var want []string
			for _, key := range keys {
				f.in("git", "git branch -q "+key+" origin/"+key)
				onto := base[key]
				if squashed && onto == "IW-1" {
					onto = "main"
				}
				if squashed && key == "IW-1" {
					want = append(want, "landed")
					continue
				}
				want = append(want, f.in("git", fmt.Sprintf(
					"if git rebase -q --onto %s start-%s %[2]s >/dev/null 2>&1; then echo ok; else git rebase --abort; echo sync_conflict; fi", onto, key)))
			}
			const tips = "git for-each-ref refs/heads"
			before := f.in("", tips)
			f.expect("outcomes", f.sync(Request{}), strings.Join(want, " "))
			for _, key := range keys {
				log := "git log --format='%T %an %ae %ad %B' " + key + " --"
				f.expect(key, f.in(key, log+"; git status --porcelain"), f.in("git", log))
			}
			if f.in("", tips) != before {
				f.undo()
				f.expect("after undo", f.in("", tips), before)
			}
		})
	}
}
