package hooks

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

func miseGate() gatekeeper {
	return gatekeeper{refusal: "mise's config is not trusted", cure: "mise trust -C", files: miseFiles, verdict: miseVerdict, trust: miseTrust}
}

func mise(dir string, args ...string) run.Cmd {
	return run.Cmd{Name: "mise", Args: args, Dir: dir, Timeout: 10 * time.Second}
}

// miseConfigs are the configuration files in dir, for every MISE_ENV.
func miseConfigs(dir string) []string {
	if _, installed := run.LookPath("mise"); !installed {
		return nil
	}
	patterns := []string{"mise.toml", "mise.*.toml", ".mise.toml", ".mise.*.toml", ".config/mise.toml", ".config/mise.*.toml"}
	for _, folder := range []string{"mise", ".mise", ".config/mise"} {
		patterns = append(patterns, folder+"/config*.toml", folder+"/mise*.toml", folder+"/conf.d/*.toml")
	}
	var names []string
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		names = append(names, found...)
	}
	return names
}

// miseFiles adds .tool-versions, which may hold templates: mise trusts a folder as a whole.
func miseFiles(dir string) []string {
	names := miseConfigs(dir)
	if len(names) > 0 && paths.Exists(filepath.Join(dir, ".tool-versions")) {
		names = append(names, ".tool-versions")
	}
	return names
}

// MiseTrust reports whether mise is installed and has a configuration in dir, and
// whether it trusts that.
func MiseTrust(ctx context.Context, dir string) (used, isTrusted bool) {
	used = len(miseConfigs(dir)) > 0
	return used, used && miseVerdict(ctx, dir) == trusted
}

func miseVerdict(ctx context.Context, dir string) verdict {
	if miseIgnores(dir) {
		return denied
	}
	out, _ := mise(dir, "trust", "--show").Output(ctx)
	return readMiseVerdict(string(out), dir, os.Getenv("HOME"))
}

// readMiseVerdict reads lines of "PATH: trusted", which also cover the folders above dir.
func readMiseVerdict(out, dir, home string) verdict {
	said := undecided
	for line := range strings.Lines(out) {
		end := strings.LastIndex(line, ": ")
		if end < 0 {
			continue
		}
		path := line[:end]
		if rest, ok := strings.CutPrefix(path, "~"); ok {
			path = home + rest
		}
		if !paths.Within(paths.Real(dir), paths.Real(path)) {
			continue
		}
		if strings.TrimSpace(line[end+1:]) != "trusted" {
			return undecided
		}
		said = trusted
	}
	return said
}

// miseIgnores reports whether the user has answered no to mise's question about dir.
// No command shows that: mise keeps a link to the folder.
func miseIgnores(dir string) bool {
	states := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(os.Getenv("HOME"), ".local/state"))
	ignored := filepath.Join(cmp.Or(os.Getenv("MISE_STATE_DIR"), filepath.Join(states, "mise")), "ignored-configs")
	links, _ := os.ReadDir(ignored)
	for _, link := range links {
		if paths.Real(filepath.Join(ignored, link.Name())) == paths.Real(dir) {
			return true
		}
	}
	return false
}

// miseTrust names each file, since in paranoid mode mise trusts them one by one.
func miseTrust(ctx context.Context, dir string) error {
	for _, name := range miseConfigs(dir) {
		if err := mise(dir, "trust", filepath.Join(dir, name)).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
