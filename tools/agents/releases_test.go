//go:build agents && linux

package agents

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// release is one version of an agent, from its makers' package on npm.
type release struct {
	name, kind, pkg string
}

// pinned are the versions that the docs name, and that the screens were recorded from.
var pinned = []release{
	{"claude", "claude", "@anthropic-ai/claude-code@2.1.358"},
	{"codex", "codex", "@openai/codex@0.177.3"},
	{"copilot", "copilot", "@github/copilot@1.0.102"},
	{"gemini", "gemini", "@google/gemini-cli@0.72.0"},
	{"opencode", "opencode", "opencode-ai@1.19.5"},
	{"opencode2", "opencode", "@opencode/cli@2.2.5"},
	{"pi", "pi", "@earendil-works/pi-coding-agent@1.11.0"},
	{"qwen", "qwen", "@qwen-code/qwen-code@0.24.4"},
}

// older are one, three and six months older than those.
var older = []release{
	{"claude-1m", "claude", "@anthropic-ai/claude-code@2.1.330"},
	{"claude-3m", "claude", "@anthropic-ai/claude-code@2.1.280"},
	{"claude-6m", "claude", "@anthropic-ai/claude-code@2.1.185"},
	{"codex-1m", "codex", "@openai/codex@0.167.2"},
	{"codex-3m", "codex", "@openai/codex@0.155.0"},
	{"codex-6m", "codex", "@openai/codex@0.140.0"},
}

func pinnedRelease(name string) release {
	for _, r := range pinned {
		if r.name == name {
			return r
		}
	}
	panic("no release is named " + name)
}

// bin is the folder of its program, once the tests are in their namespaces.
func (r release) bin() string {
	return filepath.Join(os.Getenv(insideVariable), r.name, "node_modules/.bin")
}

// folder is that of the package itself, among those installed in dir.
func (r release) folder(dir string) string {
	return filepath.Join(dir, r.name, "node_modules", r.pkg[:strings.LastIndexByte(r.pkg, '@')])
}

// download leaves out the package's own scripts, which run the agent.
func (r release) download(dir string) error {
	manifest, _ := os.ReadFile(filepath.Join(r.folder(dir), "package.json"))
	if strings.HasSuffix(r.pkg, "@"+gjson.GetBytes(manifest, "version").Str) {
		return nil
	}
	prefix := filepath.Join(dir, r.name)
	return show(run.Cmd{Name: "npm", Args: []string{"install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", r.pkg}})
}

// build runs those scripts, once. It belongs where there is no network.
func (r release) build(dir string) error {
	mark := filepath.Join(r.folder(dir), ".built") // a new download replaces the folder
	if paths.Exists(mark) {
		return nil
	}
	rebuild := []string{"rebuild", "--offline", r.pkg}
	if err := show(run.Cmd{Name: "npm", Args: rebuild, Dir: filepath.Join(dir, r.name)}); err != nil {
		return err
	}
	return os.WriteFile(mark, nil, 0o600)
}
