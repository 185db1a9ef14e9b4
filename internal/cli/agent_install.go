package cli

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// installOptions are the flags of iw agent install.
type installOptions struct{ Remove, DryRun bool }

// installation is the result of iw agent install. Under --dry-run, Changed is
// whether the file would change.
type installation struct {
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
	Diff    string `json:"diff"`
}

// installAgentHooks makes an agent report its state, or stop, and shows the change.
func installAgentHooks(console *ui.Console, kind string, opts installOptions) (installation, error) {
	own, err := config.Load("")
	if err != nil {
		return installation{}, err
	}
	change, err := agent.PlanInstall(own.Kinds, kind, opts.Remove)
	if err != nil {
		return installation{}, err
	}
	result := installation{Kind: kind, Path: change.Path, Changed: change.After != change.Before}
	if !result.Changed {
		if opts.Remove {
			console.Say("%s has none of iw's hooks", change.Path)
		} else {
			console.Say("%s has iw's hooks already", change.Path)
		}
		return result, nil
	}
	_, result.Diff, _ = strings.Cut(string(diff.Diff(change.Path, []byte(change.Before), change.Path, []byte(change.After))), "\n")
	console.Say("%s", strings.TrimSuffix(strings.ReplaceAll(result.Diff, "\r\n", "\n"), "\n"))
	if opts.DryRun {
		console.Say("Dry run: nothing was changed")
		return result, nil
	}
	if err := change.Apply(); err != nil {
		return result, err
	}
	if opts.Remove {
		console.Say("Removed iw's hooks from %s", change.Path)
		return result, nil
	}
	console.Say("Added iw's hooks to %s. They take effect when %s next starts", change.Path, kind)
	if note := own.Kinds.Of(kind).Settings.Note; note != "" {
		console.Say("%s", note)
	}
	if _, found := run.LookPath("iw"); !found {
		console.Warn("The hooks run 'iw', which is not on PATH")
	}
	return result, nil
}
