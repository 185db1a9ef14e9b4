package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

// The property: whatever was written to a checkout, and reported as written, can be
// got back. Several users run commands at once and kill some, while panes write.
// Nobody agrees to the loss of anything. Each write is a token of its own.
//
// The seed fixes each user's choices, though not how they interleave. IW_TEST_SEED
// sets the first one, and IW_TEST_SOAK=10m goes on with further seeds for that long.
func TestNothingWrittenDisappears(t *testing.T) {
	t.Parallel()
	backends := testenv.Backends(t)
	soak, _ := time.ParseDuration(os.Getenv("IW_TEST_SOAK"))
	first, _ := strconv.Atoi(os.Getenv("IW_TEST_SEED"))
	layouts := repoLayouts()
	began := time.Now()
	for seed := first; seed < first+max(4, testenv.Rounds(len(layouts))) || time.Since(began) < soak; seed++ {
		layout := layouts[seed%len(layouts)]
		backend := backends[seed/2%len(backends)]
		name := fmt.Sprintf("%d-%s-%s", seed, layout.name, backend)
		withMember := (seed+seed/len(layouts))%2 == 1
		if withMember {
			name += "-group"
		}
		t.Run(name, func(t *testing.T) {
			if soak == 0 {
				t.Parallel()
			}
			newScramble(t, layout, backend, withMember).run(uint64(seed), testenv.Rounds(50))
		})
	}
}

// paneWriter runs in a pane of each workspace. K-1's writes untracked files, also by
// their full path. K-2's writes ignored ones, and outlives a hang-up. The others do nothing.
const paneWriter = `case $IW_KEY in K-1) suffix=txt;; K-2) suffix=db; trap '' HUP;; *) exit;; esac
n=0
while [ $n -lt 1000 ] && [ -e "$HOME/go" ]; do
	n=$((n + 1)) token=token-p$$x$n-
	to=$token.$suffix
	if [ $IW_KEY$((n % 2)) = K-10 ]; then
		to=$IW_WORKTREE/out/$to
		[ -d "$IW_WORKTREE/out" ] || mkdir -p "$IW_WORKTREE/out"
	fi
	echo $token >"$to" && echo "$token by the pane of $IW_KEY" >>"$HOME/ledger"
	sleep 0.03
done`

// userWrites each keep $1 in the checkout in another way, and succeed if they have.
func userWrites() []string {
	const git = "git --git-dir=.git --work-tree=. "
	return []string{
		`echo $1 >$1.txt`,
		`echo $1 >$1.db; mkdir -p node_modules/a || true`,
		`test -f a.txt; echo $1 >>a.txt`,
		git + `update-index --add --cacheinfo "100644,$(echo $1 | ` + git + `hash-object -w --stdin),staged-$$"`,
		`echo $1 >$1.c; ` + git + `add $1.c && ` + git + `commit -qm work $1.c || true`,
		`echo $1 >$1.c; ` + git + `add $1.c && ` + git + `commit -qm work || true`,
	}
}

// userCommands are iw's arguments for a key with a worktree, or without. Some stand
// more than once, to make them likelier.
func userCommands(hasWorktree bool) []string {
	if !hasWorktree {
		return []string{
			"start KEY", "start KEY --wait", "start KEY --carry", "undo", "undo KEY", "undo KEY", "undo KEY --to NEW",
			"trash empty KEY", "__sweep", "rm KEY",
		}
	}
	return []string{
		"rm KEY", "rm KEY --force", "rm KEY --force", "rm KEY --force --delete-branch", "rm KEY --purge --delete-branch",
		"open KEY", "close KEY --yes", "merge KEY", "merge KEY --squash", "sync KEY", "prune --yes", "doctor --fix", "warm",
	}
}

// groupCommands are further ones where an issue may have a member in the repository WEB.
func groupCommands(hasWorktree bool) []string {
	if !hasWorktree {
		return []string{"start KEY --with web", "start KEY --with web --wait", "start KEY --with web --carry", "-C WEB undo KEY", "-C WEB undo", "-C WEB rm KEY --force"}
	}
	return []string{
		"open KEY --with web", "open KEY --with web", "undo KEY", "rm KEY --repo web --force", "rm KEY --repo web --purge",
		"-C WEB rm KEY --force", "-C WEB prune --yes", "-C WEB sync --all", "-C WEB trash empty KEY",
	}
}

// scramble is one seed's project.
type scramble struct {
	*project
	layout repoLayout
	roots  []string
	// member is the main checkout of a second repository, or empty.
	member string
	serial atomic.Int64
	// usual is how long the last command took that succeeded, so that kills suit any machine.
	usual atomic.Int64
	// quiet is held by a user who writes, and shared by commands that no program
	// could make safe against that: see needsQuiet.
	quiet sync.RWMutex

	mu sync.Mutex
	// written are lines that start with a token.
	written, history []string
	succeeded        map[string]int
}

func newScramble(t *testing.T, layout repoLayout, backend string, withMember bool) *scramble {
	p, roots := layout.build(t, backend, `panes.writer { auto = true, run = "sh @HOME@/writer" }`)
	p.Write("writer", paneWriter)
	p.Write("go", "")
	s := &scramble{project: p, layout: layout, roots: roots, succeeded: map[string]int{}}
	if withMember {
		s.member = p.addMember("web", `worktree.path = "../{project}-{key}"`)
	}
	return s
}

// repositories are the main checkouts.
func (s *scramble) repositories() []string {
	return slices.DeleteFunc([]string{s.dir, s.member}, func(dir string) bool { return dir == "" })
}

func (s *scramble) run(seed uint64, turns int) {
	const users = 3
	s.write(s.dir, "test -f b.txt; echo $1 >>b.txt")
	first := "start K-1 K-2 K-3"
	if s.member != "" {
		first += " --with web"
	}
	s.runLine(first, 0, false)
	testenv.Eventually(s.t, "a pane to write", func() bool { return read(s.Dir, "ledger") != "" })
	var group sync.WaitGroup
	for user := range uint64(users) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, user))
			for range turns {
				s.takeTurn(random)
			}
		})
	}
	group.Wait()
	s.check()
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (s *scramble) takeTurn(random *rand.Rand) {
	key := pick(random, "K-1", "K-2", "K-3", "K-4")
	script := pick(random, userWrites()...)
	dir, code := s.try("path", key)
	hasWorktree := code == 0
	if s.member != "" && random.IntN(2) == 0 {
		if inMember, code := s.try("path", key, "--repo", "web"); code == 0 {
			dir = inMember
		}
	}
	switch n := random.IntN(16); {
	case n == 0:
		s.write(s.dir, script)
	case n == 1:
		_ = run.Cmd{Name: "git", Args: []string{"worktree", "prune"}, Dir: s.dir, Env: s.Env}.Run(context.Background())
	case n == 2:
		hasWorktree = !hasWorktree
	case n < 10 && hasWorktree:
		s.write(strings.TrimSpace(dir), script)
	}
	commands := userCommands(hasWorktree)
	if s.member != "" {
		commands = append(commands, groupCommands(hasWorktree)...)
	}
	line := strings.NewReplacer("KEY", key, "NEW", s.newFolder(), "WEB", s.member).Replace(pick(random, commands...))
	killAfter := time.Duration(random.Float64() * float64(s.usual.Load()))
	if random.IntN(3) > 0 {
		killAfter = 0
	}
	s.runLine(line, killAfter, random.IntN(2) == 0)
}

func (s *scramble) newFolder() string {
	return filepath.Join(s.roots[0], fmt.Sprint("rescue-", s.serial.Add(1)))
}

func (s *scramble) write(dir, script string) {
	s.quiet.Lock()
	defer s.quiet.Unlock()
	token := fmt.Sprintf("token-u%d-", s.serial.Add(1))
	cmd := run.Cmd{Name: "sh", Args: []string{"-ec", script, "sh", token}, Dir: dir, Env: s.Env}
	if cmd.Run(context.Background()) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = append(s.written, fmt.Sprintf("%s in %s: %s", token, dir, script))
	s.history = append(s.history, s.written[len(s.written)-1])
}

// needsQuiet is true of commands that look and then delete, that have git rewrite
// files, or that copy a worktree. Panes go on writing during them.
func (s *scramble) needsQuiet(line string) bool {
	return s.layout.path == farDisk || regexp.MustCompile(`purge|empty|merge|sync|carry`).MatchString(line)
}

func (s *scramble) runLine(line string, killAfter time.Duration, wholeGroup bool) {
	if s.needsQuiet(line) {
		s.quiet.RLock()
		defer s.quiet.RUnlock()
	}
	var output strings.Builder
	cmd := s.command(strings.Fields(line)...)
	cmd.Session = true
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.Timeout = 2 * time.Minute
	began := time.Now()
	process, err := cmd.Start(context.Background())
	if err != nil {
		s.t.Error(err)
		return
	}
	killer := time.AfterFunc(cmp.Or(killAfter, 2*cmd.Timeout), func() { kill(process, wholeGroup) })
	code := run.ExitCode(process.Wait())
	killer.Stop()
	if time.Since(began) >= cmd.Timeout || strings.Contains(output.String(), "goroutine ") || strings.Contains(output.String(), "nknown flag") {
		s.t.Errorf("iw %s hung or broke:\n%s", line, &output)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, fmt.Sprintf("%s to %s: iw %s exited with %d\n%s", began.Format("05.000"), time.Now().Format("05.000"), line, code, &output))
	switch code {
	case 0:
		s.usual.Store(int64(time.Since(began)))
		s.succeeded[strings.Fields(line)[0]]++
	case 128 + int(syscall.SIGKILL):
		s.succeeded["killed"]++
	}
}

// check brings everything back from the trash, has git drop what nothing refers to,
// and looks for each token.
func (s *scramble) check() {
	defer func() {
		if s.t.Failed() {
			s.t.Log(strings.Join(s.history, "\n"))
		}
	}()
	if err := os.Remove(filepath.Join(s.Dir, "go")); err != nil {
		s.t.Fatal(err)
	}
	for _, repo := range s.repositories() {
		s.emptyTrashIntoFolders(repo)
	}
	ledger := read(s.Dir, "ledger")
	written := slices.AppendSeq(s.written, strings.Lines(ledger[:strings.LastIndex(ledger, "\n")+1]))
	kept := s.keptTokens()
	for _, line := range written {
		if !kept[strings.Fields(line)[0]] {
			s.t.Errorf("lost: %s", strings.TrimSpace(line))
		}
	}
	s.t.Logf("%d writes; commands that succeeded or were killed: %v", len(written), s.succeeded)
}

func (s *scramble) emptyTrashIntoFolders(repo string) {
	s.runLine("-C "+repo+" doctor --fix", 0, false)
	var entries []struct{ ID, State string }
	if err := json.Unmarshal([]byte(s.Run(repo, iwPath(), "trash", "--json")), &entries); err != nil {
		s.t.Fatal(err)
	}
	for _, e := range entries {
		if e.State != "kept" {
			s.t.Errorf("doctor --fix left %s %s", e.ID, e.State)
		}
		to := s.newFolder()
		s.runLine("-C "+repo+" undo "+e.ID+" --no-hooks --to "+to, 0, false)
		if !paths.Exists(filepath.Join(to, ".git")) {
			s.t.Errorf("%s did not come back", e.ID)
		}
	}
}

// keptTokens are those in git's objects, and in the names and text of the files that a user would find.
func (s *scramble) keptTokens() map[string]bool {
	var text []string
	for _, repo := range s.repositories() {
		text = append(text, trashtest.Sh(s.t, repo, `git reflog expire --expire=now --expire-unreachable=now --all
			git repack -adq; git prune; git cat-file --batch-all-objects --batch`))
	}
	for _, root := range s.roots {
		_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case d.IsDir() && (strings.HasPrefix(d.Name(), ".iw-") || paths.Exists(filepath.Join(path, "objects"))):
				return fs.SkipDir
			case d.Type().IsRegular():
				text = append(text, d.Name(), read(path))
			}
			return nil
		})
	}
	kept := map[string]bool{}
	for _, token := range regexp.MustCompile(`token-\w+-`).FindAllString(strings.Join(text, "\n"), -1) {
		kept[token] = true
	}
	return kept
}
