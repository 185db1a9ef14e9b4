package tmux

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// lasting is env without what is only true of the caller's shell just now, such as an active virtualenv. A server
// passes its first client's environment to every later session, and any client's PATH to a new pane.
func lasting(env []string) []string {
	for _, undo := range []func([]string) []string{withoutDirenv, withoutVirtualenv, withoutConda, withoutPackageScript, withoutAgent} {
		env = undo(env)
	}
	return run.Without(env, isPerRunVariable)
}

// isPerRunVariable reports whether a variable describes this run of iw, or its terminal.
func isPerRunVariable(name string) bool {
	switch name {
	case "IW_TMUX_SOCKET", "IW_HOME":
		return false
	case "TMUX_PANE", "OLDPWD", "GIT_CONFIG_PARAMETERS", "GIT_REFLOG_ACTION", "GIT_AUTHOR_DATE", "Q_TERM", "QTERM_SESSION_ID", "FIG_TERM":
		return true
	}
	return strings.HasPrefix(name, "IW_") || strings.HasPrefix(name, "HERDR_") || run.TiesToRepo(name)
}

func withoutPathEntries(env []string, drop func(dir string) bool) []string {
	dirs := slices.DeleteFunc(filepath.SplitList(run.Getenv(env, "PATH")), drop)
	return run.With(run.Unset(env, "PATH"), "PATH="+strings.Join(dirs, ":"))
}

// withoutDirenv does what direnv does on leaving the folder, except to the
// variables that choose the server.
func withoutDirenv(env []string) []string {
	before, after := readDirenvDiff(run.Getenv(env, "DIRENV_DIFF"))
	for _, name := range []string{"TMUX", "TMUX_TMPDIR", "IW_TMUX_SOCKET"} {
		delete(before, name)
		delete(after, name)
	}
	env = run.Without(env, func(name string) bool {
		_, wasSet := before[name]
		_, isSet := after[name]
		return wasSet || isSet
	})
	for name, value := range before {
		env = append(env, name+"="+value)
	}
	return run.Unset(env, "DIRENV_DIFF", "DIRENV_DIR", "DIRENV_FILE", "DIRENV_WATCHES", "DIRENV_IN_ENVRC")
}

// readDirenvDiff gives the changed variables as they were, and as they are. It gives
// none for a value that it cannot read.
func readDirenvDiff(value string) (before, after map[string]string) {
	packed, err := base64.URLEncoding.DecodeString(value)
	if err != nil || value == "" {
		return nil, nil
	}
	text, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, nil
	}
	var diff struct{ P, N map[string]string }
	if json.NewDecoder(text).Decode(&diff) != nil {
		return nil, nil
	}
	return diff.P, diff.N
}

func withoutVirtualenv(env []string) []string {
	root := run.Getenv(env, "VIRTUAL_ENV")
	if root == "" {
		return env
	}
	env = withoutPathEntries(env, func(dir string) bool { return filepath.Clean(dir) == filepath.Join(root, "bin") })
	return run.Unset(env, "VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "PS1", "POETRY_ACTIVE", "PIPENV_ACTIVE",
		"_OLD_VIRTUAL_PATH", "_OLD_VIRTUAL_PS1", "_OLD_VIRTUAL_PYTHONHOME", "_OLD_FISH_PROMPT_OVERRIDE")
}

// withoutConda deactivates a conda environment. It keeps "base", which a shell's start-up file activates
// everywhere.
func withoutConda(env []string) []string {
	root := run.Getenv(env, "CONDA_PREFIX")
	if root == "" || run.Getenv(env, "CONDA_DEFAULT_ENV") == "base" {
		return env
	}
	env = withoutPathEntries(env, func(dir string) bool { return filepath.Clean(dir) == filepath.Join(root, "bin") })
	env = run.Unset(env, "CONDA_DEFAULT_ENV", "CONDA_SHLVL", "CONDA_PROMPT_MODIFIER")
	return run.Without(env, func(name string) bool { return strings.HasPrefix(name, "CONDA_PREFIX") })
}

// withoutPackageScript undoes npm run, and its like in yarn and pnpm.
func withoutPackageScript(env []string) []string {
	if run.Getenv(env, "npm_lifecycle_event") == "" {
		return env
	}
	env = withoutPathEntries(env, func(dir string) bool { return strings.HasSuffix(dir, "/node_modules/.bin") })
	return run.Without(env, func(name string) bool { return strings.HasPrefix(name, "npm_") || name == "INIT_CWD" })
}

// agentMarkers are what coding agents give the commands that they run. The user's
// own settings for an agent, such as its key, are not among them.
var agentMarkers = []string{
	"AGENT", "AI_AGENT",
	"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SSE_PORT",
	"CLAUDE_CODE_EXECPATH", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE",
	"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI",
	"GEMINI_CLI", "QWEN_CODE", "OPENCODE", "OPENCODE_PID", "CURSOR_AGENT", "COPILOT_CLI", "PI_CODING_AGENT", "AMP_CURRENT_THREAD_ID",
}

// unattended are the values with which agents keep programs from asking, paging and colouring.
var unattended = []string{
	"GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "NO_COLOR=1", "COLORTERM=", "CI=1", "CI=true",
}

func withoutAgent(env []string) []string {
	plain := run.Unset(env, agentMarkers...)
	if len(plain) == len(env) {
		return env
	}
	return slices.DeleteFunc(plain, func(entry string) bool { return slices.Contains(unattended, entry) })
}
