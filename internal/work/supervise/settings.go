package supervise

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// helpTimeout is how long an agent may take to list its flags.
const helpTimeout = 20 * time.Second

// launchEnv is what an agent gets for this launch alone: its flags, its repository's trust and
// iw's plugin. The shell command is the one that starts it. An error costs only the plugin.
func (p agentPane) launchEnv(ctx context.Context, kind profile.Profile, command string) ([]string, error) {
	var env, flags []string
	if kind.NoDaemon != "" && !names(command, kind.NoDaemon) && !names(command, kind.Remote) {
		flags = append(flags, kind.NoDaemon)
	}
	if p.inheritsTrust(ctx, kind.Trust) {
		env = append(env, strings.Fields(kind.Trust.Variable)...)
		flags = append(flags, strings.Fields(kind.Trust.Flag)...)
	}
	env = append(env, agent.FlagsVariable+"="+strings.Join(installedFlags(ctx, command, flags), " "))
	plugin, err := pluginEnv(p.stateDir, kind.Settings)
	return append(env, plugin...), err
}

// installedFlags are those of flags that the --help of the command's program lists.
func installedFlags(ctx context.Context, command string, flags []string) []string {
	program, _, found := strings.Cut(command, " $"+agent.FlagsVariable)
	if !found || len(flags) == 0 {
		return nil
	}
	ask := run.Cmd{Name: "/bin/sh", Args: []string{"-c", "--", program + " --help 2>&1"}, Session: true, Timeout: helpTimeout}
	help, _ := ask.Output(ctx) // a program that cannot run fails again in a moment, where the user sees it
	return slices.DeleteFunc(flags, func(flag string) bool { return !names(string(help), flag) })
}

// names reports whether text has the flag as a word of its own.
func names(text, flag string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '=' || r == ',' })
	return slices.Contains(words, flag)
}

// inheritsTrust reports whether the user has told the agent to trust the main checkout, and
// has said nothing about this worktree. iw launches nothing in an untrusted pull request.
func (p agentPane) inheritsTrust(ctx context.Context, trust profile.Trust) bool {
	if trust.File == "" || p.dir == "" {
		return false
	}
	if name, _, _ := strings.Cut(trust.Variable, "="); os.Getenv(name) != "" {
		return false
	}
	if _, decided := trust.Verdict(p.dir); decided {
		return false
	}
	repo, err := git.Find(ctx, p.dir)
	if err != nil {
		return false
	}
	trusted, _ := trust.Verdict(repo.Main)
	return trusted
}

// wouldRunPromptTwice reports whether the agent is going to ask about the folder, and to
// run the command's prompt both behind that question and after it.
func (p agentPane) wouldRunPromptTwice(ctx context.Context, kind profile.Profile, command string) bool {
	if !kind.Trust.Restarts || p.dir == "" || !strings.Contains(command, kind.Prompt) {
		return false
	}
	_, decided := kind.Trust.Verdict(p.dir)
	return !decided && !p.inheritsTrust(ctx, kind.Trust)
}

// pluginEnv has an agent load iw's plugin for one launch, beside what the variable
// holds already. It is empty for a kind that has no plugin.
func pluginEnv(site agent.StateDir, settings profile.Settings) ([]string, error) {
	if settings.PluginVariable == "" || site == "" {
		return nil, nil
	}
	var given map[string]any
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(settings.PluginVariable), "{}")), &given); err != nil || given == nil {
		return nil, fmt.Errorf("%s is not a plain JSON object", settings.PluginVariable)
	}
	// opencode 2 loads only a folder.
	folder := url.URL{Scheme: "file", Path: filepath.Join(string(site), "agent-plugin")}
	if err := store.WriteAtomic(filepath.Join(folder.Path, "index.js"), []byte(settings.Plugin), 0o600); err != nil {
		return nil, err
	}
	plugins, _ := given["plugin"].([]any)
	given["plugin"] = append(plugins, folder.String())
	value, err := json.Marshal(given)
	return []string{settings.PluginVariable + "=" + string(value)}, err
}
