//go:build agents && linux

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/internal/testenv/realgitea"
)

// goVariable holds the settings of the go command as JSON, once the tests are in their namespaces.
const goVariable = "IW_AGENTS_GO"

// hostedWorld is a world with a real Gitea, in which claude and codex can both work unattended.
type hostedWorld struct {
	*world
	gitea *realgitea.Server
}

func newHostedWorld(t *testing.T, r release, backend string) hostedWorld {
	if _, found := run.LookPath("gitea"); !found {
		t.Skip("gitea is not on PATH; tools/test-forge says how to get it")
	}
	gitea := realgitea.Start(t)
	path := strings.Join([]string{pinnedRelease("claude").bin(), pinnedRelease("codex").bin(), os.Getenv("PATH")}, ":")
	env := []string{"PATH=" + path, "GITEA_TOKEN=" + gitea.Token, "IW_CHECKS_GRACE=3s", "GOPROXY=off", "GOTOOLCHAIN=local"}
	for name, value := range gjson.Parse(os.Getenv(goVariable)).Map() {
		env = append(env, name+"="+value.Str)
	}
	w := hostedWorld{world: newWorld(t, r, backend, env...), gitea: gitea}

	// claude may run the model's scripts. codex runs them in its sandbox, which would let it write to all of /tmp.
	w.trustRepository()
	w.Write(".claude/settings.json", `{"permissions": {"defaultMode": "default", "disableAutoMode": "disable", "allow": ["Bash(sh:*)"]}}`)
	w.prepend(".codex/config.toml", fmt.Sprintf("sandbox_workspace_write.exclude_slash_tmp = true\nprojects.%q.trust_level = \"trusted\"\n", w.repo))
	return w
}

// copyModule commits the source of one of iw's own dependencies to the repository in dir.
func (w hostedWorld) copyModule(module, dir string) {
	source := w.Run("", "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		w.t.Fatal(err)
	}
	w.Run(dir, "git", "add", "-A")
	w.Run(dir, "git", "commit", "-qm", "Add "+module)
}

// host pushes the repository in dir to Gitea, where main then takes only pull requests that have passed CI.
func (w hostedWorld) host(name, dir string) realgitea.Repo {
	repo := w.gitea.NewRepo(name)
	repo.Adopt(w.Home, dir)
	rule := realgitea.Object{"rule_name": "main", "enable_status_check": true, "status_check_contexts": []string{"unit"}}
	repo.Call(mock.Me, "POST", repo.API+"/branch_protections", rule)
	return repo
}

// work has the model reply to each message by running the shell script that is given for it.
// If that is empty, the message's own words pick the reply.
func (w hostedWorld) work(scriptFor func(fakemodel.Request) string) {
	var scripts atomic.Int64
	w.model.Work = func(request fakemodel.Request) string {
		if script := scriptFor(request); script != "" {
			return "sh " + w.Write(fmt.Sprintf("scripts/%d.sh", scripts.Add(1)), script)
		}
		return ""
	}
}

// onPush is the repository's CI. It calls react once for each commit that becomes the head of a pull request.
func (w hostedWorld) onPush(repo realgitea.Repo, react func(pull, commit string) error) {
	var running sync.WaitGroup
	w.t.Cleanup(running.Wait)
	running.Go(func() {
		seen := map[string]bool{}
		for ; w.life.Err() == nil; time.Sleep(500 * time.Millisecond) {
			list := run.Cmd{Name: "git", Args: []string{"for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/pull"}, Dir: repo.Dir, Env: w.Env}
			heads, _ := list.Output(w.life) // it fails once the test is over
			for head := range strings.Lines(string(heads)) {
				pull, commit, _ := strings.Cut(strings.TrimSpace(head), "/head ")
				if seen[head] {
					continue
				}
				err := react(pull, commit) // Gitea makes the ref before the pull request is whole
				if seen[head] = err == nil; err != nil {
					w.t.Logf("CI will try again: %v", err)
				}
			}
		}
	})
}

// runBacklog runs iw run to its end, and gives the issues, the exit code and the events.
// It hands each event to the user, who is away from all else.
func (w hostedWorld) runBacklog(user func(event string), args ...string) (issues gjson.Result, code int, events []string) {
	log, err := os.Create(filepath.Join(w.Root, "run.log"))
	if err != nil {
		w.t.Fatal(err)
	}
	defer log.Close()
	var output strings.Builder
	cmd := run.Cmd{Name: "iw", Args: append([]string{"run", "--json"}, args...), Dir: w.repo, Env: w.Env, Stdout: &output, Stderr: log}
	exited := make(chan int, 1)
	go func() { exited <- run.ExitCode(cmd.Run(w.life)) }()

	const longestSilence = 3 * time.Minute
	for lastEvent, over := time.Now(), false; !over; time.Sleep(200 * time.Millisecond) {
		over = len(exited) > 0
		text, _ := os.ReadFile(log.Name())
		lines := strings.Split(string(text), "\n")
		for _, event := range lines[len(events) : len(lines)-1] {
			events = append(events, event)
			lastEvent = time.Now()
			w.t.Log(event)
			user(event)
		}
		if time.Since(lastEvent) > longestSilence {
			w.fail("the run has stalled")
		}
	}
	return gjson.Parse(output.String()), <-exited, events
}
