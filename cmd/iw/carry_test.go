package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/testenv"
)

// everyKindOfEdit leaves each kind of uncommitted work in a checkout of commitFiles.
const everyKindOfEdit = `
echo staged >>src/0/0.txt; git add src/0/0.txt; echo "and edited" >>src/0/0.txt
echo edited >>src/1/1.txt
chmod +x src/2/2.txt
git mv src/3/3.txt moved.txt
rm src/4/4.txt
git rm -q --cached src/5/5.txt
echo intended >intended; git add -N intended
mkdir -p new/deep; for n in 1 2 3 4 5 6 7 8; do echo $n >"new/deep/* $n"; done
ln -s README link
`

// uncommitted is the status, the index and the content of every file that is not ignored.
func (p *project) uncommitted(dir string) string {
	return p.Run(dir, "sh", "-c", `git status --porcelain=v2 -uall; find . -name .git -prune -o ! -name '*.log' -type f -exec cksum {} + | sort`)
}

func TestCarrySurvivesKills(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.commitFiles(8)
	p.Write(filepath.Join(p.dir, ".git/info/exclude"), "*.log\n")
	p.Write(filepath.Join(p.dir, "ignored.log"), "stays")
	clean := p.uncommitted(p.dir)
	random := rand.New(rand.NewPCG(15, 100))
	span := time.Minute // the first start runs to its end
	kills := 8          // each takes a third of a second
	if testenv.Full() {
		kills = 100
	}

	for n, killed := 0, 0; killed < kills; n++ {
		key := fmt.Sprintf("KILL-%d", n)
		p.Run(p.dir, "sh", "-ec", everyKindOfEdit)
		want := p.uncommitted(p.dir)
		cmd := p.command("start", key, "--carry")
		cmd.Session = true
		began := time.Now()
		process, err := cmd.Start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if n > 0 {
			time.Sleep(time.Duration(random.Float64() * float64(span))) // the point of the kill, not a wait
			kill(process, killed%2 == 1)
		}
		if process.Wait() == nil {
			span = time.Since(began)
		} else {
			killed++
		}
		if output, code := p.try("start", key, "--carry"); code != 0 && !strings.Contains(output, "already exists") {
			t.Fatalf("rerun of %s: exit %d: %s", key, code, output)
		}
		if got := p.uncommitted(p.worktree(key)); got != want {
			t.Fatalf("%s has:\n%s\nwant:\n%s", key, got, want)
		}
		if got := p.uncommitted(p.dir); got != clean {
			t.Fatalf("after %s the source has:\n%s", key, got)
		}
		p.iw("close", key)
	}
	if read(p.dir, "ignored.log") != "stays" || p.git("stash", "list") != "" {
		t.Error("an ignored file went, or the stash was used")
	}
}

func TestCarriedWorkOutlivesAFailedStart(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.commitFiles(8)
	p.Run(p.dir, "sh", "-ec", everyKindOfEdit)
	want := p.uncommitted(p.dir)
	realTmux := p.Run(p.dir, "sh", "-c", "command -v tmux")
	failing := p.Write("failing/tmux", fmt.Sprintf("#!/bin/sh\ncase $* in *new-session*) exit 1;; esac\nexec %s \"$@\"\n", realTmux))
	path := p.Getenv("PATH")
	p.Setenv("PATH=" + filepath.Dir(failing) + ":" + path)
	if output, code := p.try("start", "IW-1", "--carry"); code != 1 || !strings.Contains(output, "'iw open IW-1' finishes") {
		t.Fatalf("exit %d: %s", code, output)
	}
	if err := os.Remove(failing); err != nil {
		t.Fatal(err)
	}
	p.Write(filepath.Join(p.dir, "later"), "for the main checkout")
	p.iw("open", "IW-1")
	if got := p.uncommitted(p.worktree("IW-1")); got != want || read(p.dir, "later") == "" {
		t.Errorf("IW-1 has:\n%s\nwant:\n%s", got, want)
	}
}
