package teardown

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
)

// fixture is a worktree, one other checkout, and a PATH that holds only stand-ins.
type fixture struct {
	t                    *testing.T
	dir, other, bin, log string
	user                 optest.User
}

func newFixture(t *testing.T, files ...string) *fixture {
	root := paths.Real(t.TempDir())
	f := &fixture{t: t, dir: root + "/app-1", other: root + "/app-12", bin: root + "/bin", log: root + "/log"}
	t.Setenv("PATH", f.bin)
	for _, name := range files {
		f.write(filepath.Join(f.dir, name), "")
	}
	return f
}

func (f *fixture) write(path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		f.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		f.t.Fatal(err)
	}
}

// install adds a program that logs its name and first arguments, and then runs script.
func (f *fixture) install(dir, name, script string) {
	f.write(filepath.Join(dir, name), fmt.Sprintf("#!/bin/sh\necho %s $1 $2 $3 >>'%s'\n%s\n", name, f.log, script))
}

func (f *fixture) worktree() *Worktree {
	return &Worktree{Dir: f.dir, Caller: f.user.Caller(), Others: func(context.Context) []string { return []string{f.dir, f.other} }}
}

// stop runs StopTools, and checks the programs that ran and what the user was told.
func (f *fixture) stop(ran string, events ...event.Event) {
	f.t.Helper()
	f.worktree().StopTools(f.t.Context())
	if got, _ := os.ReadFile(f.log); strings.TrimSpace(string(got)) != ran {
		f.t.Errorf("ran %q, want %q", got, ran)
	}
	if got := optest.Events[event.Event](&f.user); !slices.Equal(got, events) {
		f.t.Errorf("the events were %#v, want %#v", got, events)
	}
}

func TestToolsThatAreNotInstalledAreSkipped(t *testing.T) {
	f := newFixture(t, "compose.yaml", ".scala-build/x", "out/mill-server/x")
	if got := f.worktree().Tools(); !slices.Equal(got, []string{"Mill", "Bloop", "docker compose"}) {
		t.Errorf("got %q", got)
	}
	f.stop("")
}

func TestToolsThatTheWorktreeDoesNotUseAreSkipped(t *testing.T) {
	f := newFixture(t, "README")
	for _, name := range []string{"mill", "bloop", "docker"} {
		f.install(f.bin, name, "")
	}
	f.stop("")
}

func TestFailureIsAWarningAndTheNextToolIsStopped(t *testing.T) {
	f := newFixture(t, "out/mill-daemon/x", ".bloop/x")
	f.install(f.bin, "mill", "echo broken >&2; exit 1")
	f.install(f.bin, "bloop", "")
	f.stop("mill --no-server shutdown\nbloop exit",
		StoppingMill{}, event.Warning{Message: "Could not stop Mill: mill: broken"}, StoppingBloop{})
}

func TestBloopStaysForAnotherCheckout(t *testing.T) {
	f := newFixture(t, ".bloop/x")
	f.write(f.other+"/.scala-build/x", "")
	f.install(f.bin, "bloop", "")
	f.stop("", BloopSpared{UsedBy: f.other})
}

func TestMillIsNotRunOnTheWorktreesBuildFiles(t *testing.T) {
	for _, name := range []string{"mill", "build.mill", "build.sc", ".mill-version", ".config/mill-version"} {
		f := newFixture(t, "out/mill-daemon/x", name)
		f.install(f.bin, "mill", "")
		f.stop("")
	}
}

func TestProgramsInTheWorktreeAreNotRun(t *testing.T) {
	f := newFixture(t, ".bloop/x")
	f.install(f.dir+"/bin", "bloop", "")
	f.write(f.bin+"/other", "")
	if err := os.Symlink(f.dir+"/bin/bloop", f.bin+"/bloop"); err != nil {
		t.Fatal(err)
	}
	t.Chdir(f.dir)
	t.Setenv("PATH", f.dir+"/bin:bin:"+f.bin)
	f.stop("")
}

func TestComposeStopsOnlyTheWorktreesOwnProjects(t *testing.T) {
	f := newFixture(t, "compose.yml")
	t.Setenv("COMPOSE_FILE", "compose.yml")
	containers := []string{"own " + f.dir, "own " + f.dir + "/db", "both " + f.dir, "both " + f.other, "theirs " + f.other, "unlabelled "}
	f.install(f.bin, "docker", `test "$PWD$COMPOSE_FILE" = / && echo '`+strings.Join(containers, "\n")+"'")
	f.stop("docker ps --all --filter\ndocker compose --project-name=own stop",
		event.Warning{Message: "Leaving the docker compose project 'both' running, since another checkout uses it too"},
		StoppingStack{Name: "own"})
}

func TestTakeDownSparesWhatIsInUseAgain(t *testing.T) {
	f := newFixture(t)
	all := []string{"idle " + f.dir, "running " + f.dir, "adopted " + f.other, "not-stopped-by-iw " + f.dir}
	f.install(f.bin, "docker", `case $2 in --all) echo '`+strings.Join(all, "\n")+`';; --filter) echo running `+f.dir+";; esac")
	w := f.worktree()
	w.Stacks = []string{"idle", "running", "adopted", "gone"}
	w.TakeDown(t.Context())
	if got, _ := os.ReadFile(f.log); strings.Count(string(got), "compose --") != 1 || !strings.Contains(string(got), "=idle down") {
		t.Errorf("ran %q", got)
	}
}
