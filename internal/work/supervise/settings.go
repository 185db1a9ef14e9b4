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
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/tidwall/gjson"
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

// names reports whether text has the flag as a whole word.
func names(text, flag string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '=' || r == ',' })
	return slices.Contains(words, flag)
}

// inheritsTrust reports whether the user has told the agent to trust the main checkout, and
// has said nothing about this worktree. iw launches nothing in an untrusted pull request.
func (p agentPane) inheritsTrust(ctx context.Context, trust profile.Trust) bool {
	if !p.trustIsOpen(trust) {
		return false
	}
	repo, err := git.Find(ctx, p.dir)
	if err != nil {
		return false
	}
	trusted, _ := trust.Verdict(repo.Main)
	return trusted
}

// trustIsOpen reports whether the user has given the agent no verdict on this worktree.
func (p agentPane) trustIsOpen(trust profile.Trust) bool {
	if name, _, _ := strings.Cut(trust.Variable, "="); trust.File == "" || p.dir == "" || os.Getenv(name) != "" {
		return false
	}
	_, decided := trust.Verdict(p.dir)
	return !decided
}

func (p agentPane) willAskForTrust(ctx context.Context, kind profile.Profile) bool {
	settings, _ := os.ReadFile(paths.Expand(kind.Settings.File, os.Getenv)) // without the file, the default holds
	switchedOff := gjson.GetBytes(settings, kind.Trust.Switch).Type == gjson.False
	return !switchedOff && p.trustIsOpen(kind.Trust) && !p.inheritsTrust(ctx, kind.Trust)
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
