package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

const codeBadSettings fault.Code = "agent_settings_invalid"

// Change is an edit of an agent's settings. The empty text stands for no file.
type Change struct{ Path, Before, After string }

// PlanInstall is the change that adds the kind's reporting hooks, or removes them.
func PlanInstall(kinds profile.Catalog, kind string, remove bool) (Change, error) {
	settings := kinds.Of(kind).Settings
	if settings.File == "" {
		return Change{}, fault.New(codeUnknown, "iw has no hooks for '%s'", kind).
			WithHint("Use one of: %s. Any other agent can run 'iw agent report STATE' itself", strings.Join(profile.KindsWithHooks(), ", "))
	}
	path := paths.Expand(settings.File, os.Getenv)
	if strings.HasPrefix(path, "~/") {
		return Change{}, fault.New(codeBadSettings, "Cannot find %s", path).WithHint("Set HOME")
	}
	before, err := readSettings(path)
	if err != nil {
		return Change{}, err
	}
	change := Change{Path: path, Before: before}
	change.After, err = edit(kind, settings, change.Before, remove)
	if err != nil {
		return change, fault.New(codeBadSettings, "Cannot edit %s: %w", path, err).
			WithHint("The file was left as it is. Repair it, or move it away")
	}
	return change, nil
}

func readSettings(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}

func edit(kind string, settings profile.Settings, text string, remove bool) (string, error) {
	if settings.Plugin != "" {
		return editPlugin(settings.Plugin, text, remove)
	}
	return editSettings(kind, settings.Hooks, text, remove)
}

// editPlugin replaces a plugin file, which is iw's own if it has iw's first line.
func editPlugin(plugin, text string, remove bool) (string, error) {
	firstLine, _, _ := strings.Cut(plugin, "\n")
	if text != "" && !strings.HasPrefix(text, firstLine) {
		return "", errors.New("iw did not write it")
	}
	if remove {
		return "", nil
	}
	return plugin, nil
}

// editSettings adds the kind's hooks to a JSON settings file, or removes them.
func editSettings(kind string, hooks []profile.Hook, text string, remove bool) (string, error) {
	body := strings.TrimPrefix(text, "\ufeff")
	bom := text[:len(text)-len(body)]
	if strings.TrimSpace(body) == "" {
		if remove {
			return text, nil
		}
		body = "{}\n"
	}
	if err := json.Unmarshal([]byte(body), new(json.RawMessage)); err != nil {
		return "", fmt.Errorf("it is not plain JSON (%w)", err)
	}
	d := document(body)
	if !d.value(d.root()).IsObject() {
		return "", errors.New("it is not a JSON object")
	}
	if remove {
		return bom + string(withoutHooks(d, kind)), nil
	}
	d, err := withHooks(d, kind, hooks)
	return bom + string(d), err
}

// Apply writes through a link, and keeps the file's mode. It refuses a file that has
// changed since the plan, as a running agent saves its own settings there.
func (c Change) Apply() error {
	now, err := readSettings(c.Path)
	if err != nil {
		return err
	}
	if now != c.Before {
		return fault.New(codeBadSettings, "%s has changed since iw read it, and was left as it is", c.Path).WithHint("Run the command again")
	}
	if c.After == "" {
		return os.Remove(c.Path)
	}
	target := paths.Real(c.Path)
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	} else if link, err := os.Readlink(target); err == nil { // a link whose target does not exist yet
		target = paths.From(filepath.Dir(target), link)
	}
	return store.WriteAtomic(target, []byte(c.After), mode)
}

// Installed reports whether the kind's settings have all of iw's hooks.
func Installed(kinds profile.Catalog, kind string) bool {
	change, err := PlanInstall(kinds, kind, false)
	return err == nil && change.After == change.Before
}
