package warm_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/warm"
)

// The scripts below get a path in $f, and a number in $n.
var names = []string{"a.txt", "b.up", "src/a.txt", "src/b.up", "src/deep/c.id", "src/deep", "doc/two words.txt", "doc/-x", "doc"}

// clearPath lets $f become a file, whatever it and its parents are.
const clearPath = `for up in "$(dirname "$f")" "$(dirname "$(dirname "$f")")"; do test -d "$up" -a ! -L "$up" || rm -f "$up"; done
	rm -rf "./$f"; mkdir -p "$(dirname "$f")"; `

var edits = []string{
	clearPath + `printf 'text %s\n$Id$\n' $n >"./$f"`,
	clearPath + `printf 'text %s\n$Id$\n' $n >"./$f"`,
	clearPath + `echo run >"./$f"; chmod +x "./$f"`,
	clearPath + `ln -s nowhere$n "./$f"`,
	`test -L "./$f" || test ! -f "./$f" || chmod +x "./$f"`,
	`rm -rf "./$f"`,
	`git -C lib commit -q --allow-empty -m $n`,
}

// changesOfConditions each alter what git writes for an unchanged commit.
var changesOfConditions = []string{
	`echo '*.txt eol=crlf' >>.gitattributes; git add .gitattributes; git commit -qm attributes`,
	`echo '*.txt eol=lf' >>.gitattributes; git add .gitattributes; git commit -qm attributes`,
	`echo "*.id ident$(test $((n%2)) = 0 || echo =no)" >.git/info/attributes`,
	`mkdir -p ~/.config/git; echo "*.txt text eol=$(test $((n%2)) = 0 && echo crlf || echo lf)" >~/.config/git/attributes`,
	`git config core.autocrlf $(test $((n%2)) = 0 && echo true || echo false)`,
	`git config core.symlinks $(test $((n%2)) = 0 && echo true || echo false)`,
	`git config filter.stamp.smudge "cat; echo '#$n'; cat ~/stamp"`,
	`git sparse-checkout set --no-cone '/*' '!/doc/'`,
	`git sparse-checkout set --cone --sparse-index src lib`,
	`git sparse-checkout disable`,
}

// mishaps befall a waiting spare.
var mishaps = []string{
	`test -L "./$f" || test ! -f "./$f" || echo edited >"./$f"`,
	`rm -rf "./$f"`,
	`echo stray >stray`,
	`mkdir empty`,
}

func TestASpareGivesWhatAFreshCheckoutGives(t *testing.T) {
	for seed := range testenv.Rounds(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { compareOverHistory(t, rand.New(rand.NewPCG(17, uint64(seed)))) })
	}
}

func compareOverHistory(t *testing.T, random *rand.Rand) {
	f := newFixture(t, "worktree.spares = 1")
	var history []string
	do := func(dir string, scripts []string, then string) {
		script := fmt.Sprintf("f='%s'; n=%d; %s; %s", names[random.IntN(len(names))], random.IntN(100), scripts[random.IntN(len(scripts))], then)
		history = append(history, script)
		f.Run(dir, "sh", "-ec", script)
	}
	commit := func(count int) {
		for range count {
			do(f.Main, edits, "git -c core.safecrlf=false add --sparse -A; git commit -q --allow-empty -m $n")
		}
	}
	f.Sh(`echo '*.up filter=stamp' >.gitattributes; echo '#' >~/stamp
		git config filter.stamp.smudge 'cat; cat ~/stamp'; git config filter.stamp.clean 'sed /^#/d'`)
	f.Sh(`git -c protocol.file.allow=always submodule -q add ` + f.Repo("lib") + ` lib`)
	commit(10)

	const rounds = 4
	for round := range rounds {
		f.warm(warm.Options{})
		commit(random.IntN(4))
		f.Sh(fmt.Sprintf("echo '#%d' >~/stamp", round))
		base := "main"
		// Half of the rounds change nothing that could rule the spare out.
		plain := round%2 == 0
		if !plain {
			base = fmt.Sprint("main~", random.IntN(5))
			if random.IntN(3) == 0 {
				do(f.spares()[0], mishaps, ":")
			} else {
				do(f.Main, changesOfConditions, ":")
			}
		}
		dir, fromSpare := f.start(fmt.Sprint("SPARE-", round), start.Options{Base: base})
		f.warm(warm.Options{Clear: true})
		fresh, _ := f.start(fmt.Sprint("FRESH-", round), start.Options{Base: base})
		if got, want := f.describe(dir), f.describe(fresh); got != want {
			t.Fatalf("from a spare:\n%s\nafresh:\n%s\nafter:\n%s", got, want, strings.Join(history, "\n"))
		}
		if plain && !fromSpare {
			t.Fatalf("round %d took no spare, after:\n%s\n%s", round, strings.Join(history, "\n"), f.User.Warnings())
		}
	}
}

func TestEachChangeOfConditionsIsNoticed(t *testing.T) {
	for name, change := range map[string]string{
		"committed attributes":  `echo '*.txt eol=crlf' >src/.gitattributes; git add .; git commit -qm attributes`,
		"the clone's":           `echo '*.txt eol=crlf' >.git/info/attributes`,
		"the user's":            `echo '*.txt eol=crlf' >~/attributes`,
		"a setting":             `git config core.autocrlf true`,
		"a branch's setting":    `git config -f ~/more core.autocrlf true; git config 'includeIf.onbranch:IW-*.path' ~/more`,
		"sparse patterns":       `git sparse-checkout set doc`,
		"a replaced file":       `git replace HEAD:b.txt HEAD:src/a.txt`,
		"a stray file":          `cd ../.iw-spare-*; touch src/stray`,
		"the folder's mode":     `chmod g+w,o= ../.iw-spare-*`,
		"a spare that has gone": `rm -r ../.iw-spare-*`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "worktree.spares = 1")
			f.Sh("git config core.attributesFile '~/attributes'")
			f.warm(warm.Options{})
			f.Sh(change)
			if _, fromSpare := f.start("IW-1", start.Options{}); fromSpare {
				t.Error("the spare was taken")
			}
		})
	}
}
