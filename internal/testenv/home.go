package testenv

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Prompt is what bash and dash show in a scratch home.
const Prompt = "ready$ "

// Home is a scratch user: a git identity, a plain shell, and private folders.
type Home struct {
	// Root holds everything, and goes when the test ends. Its path is short
	// enough for sockets, and has no links.
	Root string
	// Dir is HOME.
	Dir string
	// Env is the whole environment for a child. Each name occurs once.
	Env []string
	t   T
}

// NewHome makes a scratch home. The NAME=value entries of env win over its own.
func NewHome(t T, env ...string) *Home {
	root := newRoot(t)
	h := &Home{Root: root, Dir: filepath.Join(root, "home"), t: t}
	h.Setenv("PATH="+os.Getenv("PATH"), "HOME="+h.Dir, "USER=tester", "SHELL=/bin/bash", "TERM=xterm-256color", "LANG=C.UTF-8",
		"TMPDIR="+filepath.Join(root, "tmp"), "TMUX_TMPDIR="+filepath.Join(root, "tmp"),
		"XDG_CONFIG_HOME="+filepath.Join(h.Dir, ".config"), "XDG_STATE_HOME="+filepath.Join(h.Dir, ".local/state"),
		"XDG_DATA_HOME="+filepath.Join(h.Dir, ".local/share"), "XDG_CACHE_HOME="+filepath.Join(h.Dir, ".cache"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "BASH_SILENCE_DEPRECATION_WARNING=1",
		"HTTPS_PROXY=http://127.0.0.1:0", "NO_PROXY=127.0.0.1,localhost", // nothing can listen there, so no test reaches a real tracker
		"GORACE=atexit_sleep_ms=0 "+os.Getenv("GORACE")) // or every child built with -race lingers for a second
	if dir := os.Getenv("GOCOVERDIR"); dir != "" {
		h.Setenv("GOCOVERDIR=" + dir)
	}
	h.Setenv(env...)
	check(t, os.Mkdir(filepath.Join(root, "tmp"), 0o700))
	// Automatic maintenance costs a process for each commit, and finds nothing to do in so small a repository.
	h.Write(".gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n[maintenance]\n\tauto = false\n")
	// Debian's /etc/profile resets PATH in a login shell, which tmux starts.
	h.Write(".profile", "PATH=$TESTENV_PATH\nPS1='"+Prompt+"'\n")
	h.Write(".bash_profile", "PATH=$TESTENV_PATH\n. ~/.bashrc\n")
	h.Write(".bashrc", "PS1='"+Prompt+"'\nunset HISTFILE PROMPT_COMMAND\n")
	h.Write(".zshrc", "PS1='"+Prompt+"'\n")
	h.Write(".hushlogin", "")
	return h
}

func newRoot(t T) string {
	root, err := os.MkdirTemp("/tmp", "iw")
	check(t, err)
	root = paths.Real(root)
	t.Cleanup(func() { removeAll(root) })
	return root
}

// HomeOf is the scratch home whose Env this is.
func HomeOf(t T, env []string) *Home {
	dir := run.Getenv(env, "HOME")
	return &Home{Root: filepath.Dir(dir), Dir: dir, Env: slices.Clone(env), t: t}
}

// Environ is Env, for an interface.
func (h *Home) Environ() []string { return h.Env }

// Setenv sets NAME=value entries in Env. A running server keeps what it had.
func (h *Home) Setenv(entries ...string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		h.Env = append(run.Without(h.Env, func(other string) bool { return other == name }), entry)
		if name == "PATH" {
			h.Setenv("TESTENV_PATH=" + value)
		}
	}
}

// Getenv reads Env.
func (h *Home) Getenv(name string) string { return run.Getenv(h.Env, name) }

// Write makes an executable file and its folders, at a path that is absolute or
// relative to HOME, and returns the absolute one.
func (h *Home) Write(path, text string) string {
	path = paths.From(h.Dir, path)
	check(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(h.t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// Run runs a program in dir with Env, fails the test if it fails, and returns
// its output without the final newline.
func (h *Home) Run(dir, name string, args ...string) string {
	out, err := h.try(dir, name, args...)
	if err != nil {
		h.t.Fatal(fmt.Sprintf("%s %q: %v", name, args, err))
	}
	return out
}

func (h *Home) try(dir, name string, args ...string) (string, error) {
	out, err := run.Cmd{Name: name, Args: args, Dir: dir, Env: h.Env, Timeout: timeout}.Output(context.Background())
	return strings.TrimSuffix(string(out), "\n"), err
}

// Repo makes a repository with one commit at Root/name, and returns that path.
func (h *Home) Repo(name string) string {
	dir := filepath.Join(h.Root, name)
	h.Run(h.Root, "git", "init", "-q", "--template=", dir)
	h.Run(dir, "git", "commit", "-q", "--allow-empty", "-m", "Begin")
	return dir
}

// removeAll copes with read-only folders, and with shells that still write as they end.
func removeAll(root string) {
	within(2*time.Second, func() bool {
		if os.RemoveAll(root) == nil {
			return true
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		return false
	})
}

// Worktree adds the worktree REPO-KEY beside repo, and returns its reference.
func (h *Home) Worktree(repo, key string) port.Ref {
	dir := repo + "-" + key
	h.Run(repo, "git", "worktree", "add", "-q", "--detach", dir)
	return port.Ref{Name: filepath.Base(dir), Dir: dir, Repo: filepath.Join(repo, ".git")}
}
