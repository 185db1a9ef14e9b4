package tmux

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// creationHooks run when a session is made.
var creationHooks = []string{"after-new-session", "session-created", "window-linked"}

// Review asks the server. If none runs it reads the configuration files, since
// starting one would run the user's plugins.
func (b *backend) Review(ctx context.Context) ([]port.Setting, error) {
	out, err := b.cli.call(ctx, nil, command{"show-options", "-s"}, command{"show-options", "-g"}, command{"show-hooks", "-g"},
		command{"list-sessions", "-F", "#{?session_grouped,session-group #{session_group},}"})
	if isAbsent(err) {
		return review(b.cli.configuration()), nil
	}
	return review(out), err
}

func (c *cli) configuration() string {
	home := run.Getenv(c.env, "HOME")
	config := cmp.Or(run.Getenv(c.env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	var text strings.Builder
	for _, path := range []string{"/etc/tmux.conf", filepath.Join(home, ".tmux.conf"), filepath.Join(config, "tmux/tmux.conf")} {
		data, _ := os.ReadFile(path)
		text.WriteString(string(data) + "\n")
	}
	return text.String()
}

// readSettings takes lines of NAME VALUE, as tmux shows them or after a command that
// sets them. A later value replaces an earlier one, except for a hook or a plugin.
func readSettings(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		for len(words) > 0 && (slices.Contains([]string{"set", "set-option", "set-hook"}, words[0]) || words[0][0] == '-') {
			words = words[1:]
		}
		if len(words) < 2 {
			continue
		}
		name, _, _ := strings.Cut(words[0], "[")
		if slices.Contains(creationHooks, name) || name == "@plugin" {
			values[name] += line
		} else {
			values[name] = strings.Trim(words[1], `'"`)
		}
	}
	return values
}

func review(text string) []port.Setting {
	values := readSettings(text)
	isOn := func(name string) bool { return values[name] != "" && values[name] != "off" }
	var found []port.Setting
	add := func(applies bool, name, effect, remedy string) {
		if applies {
			found = append(found, port.Setting{Name: name, Effect: effect, Remedy: remedy})
		}
	}
	add(isOn("exit-unattached"), "exit-unattached", "every workspace ends when you detach, and none can be made from outside tmux",
		"Take it out of your tmux.conf, and run: tmux set -s exit-unattached off")
	add(isOn("destroy-unattached"), "destroy-unattached", "iw turns it off for its own sessions", "")
	for _, hook := range creationHooks {
		add(strings.Contains(values[hook], "kill-"), hook, "this hook may end a new workspace", "Have it spare sessions that have the option "+ownerMark)
		add(strings.Contains(values[hook], "rename"), hook, "iw finds its sessions under any name, until a plugin restores them without their options", "")
	}
	add(isOn("session-group"), "session groups", "sessions grouped with an issue's count as that one, and close with it", "")
	add(isOn("@resurrect-restore-script-path") || strings.Contains(values["@plugin"], "tmux-resurrect"), "tmux-resurrect",
		"'iw open --all' reuses restored panes, and iw sets @resurrect-never-overwrite", "")
	add(values["@resurrect-processes"] == ":all:", "@resurrect-processes", "a restore starts panes' programs without iw's variables, and 'iw open --all' starts them again",
		"List only the programs that iw does not start")
	add(isOn("@continuum-restore"), "tmux-continuum", "it restores your other sessions when iw starts the server", "")
	return found
}
