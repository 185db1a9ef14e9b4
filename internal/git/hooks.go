package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// Hooks are the user's git hooks in a repository.
type Hooks struct{ repo *Repo }

// Hooks are the repository's Hooks.
func (r *Repo) Hooks() Hooks { return Hooks{repo: r} }

// PostCheckout runs the hooks as git worktree add does from the main checkout,
// which git hook run does not: that exports GIT_DIR, and looks for a relative
// core.hooksPath in the new worktree.
func (h Hooks) PostCheckout(ctx context.Context, dir string, output io.Writer) error {
	commands, err := h.hookCommands(ctx, h.repo.Root(), "post-checkout")
	if len(commands) == 0 {
		return err
	}
	commit, err := At(dir).Head(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, command := range commands {
		args := []string{"-c", command + ` "$@"`, command, strings.Repeat("0", len(commit)), commit, "1"}
		hook := run.Cmd{Name: "/bin/sh", Args: args, Dir: dir, Stdout: output, Stderr: output}
		if err := hook.Run(ctx); err != nil {
			failures = append(failures, fmt.Errorf("the post-checkout hook failed: %w", err))
		}
	}
	return errors.Join(failures...)
}

// postMerge runs the hooks as git merge does, which ignores their failure.
func (h Hooks) postMerge(ctx context.Context, dir string) {
	commands, _ := h.hookCommands(ctx, dir, "post-merge")
	for _, command := range commands {
		const notSquashed = "0"
		_ = run.Cmd{Name: "/bin/sh", Args: []string{"-c", command + ` "$@"`, command, notSquashed}, Dir: dir, Session: true}.Run(ctx)
	}
}

// hookCommands lists an event's hooks for a shell, in git's order: those of the
// configuration, then the file. A shell also runs a file that has no #! line, as git does.
// A relative core.hooksPath starts at dir.
func (h Hooks) hookCommands(ctx context.Context, dir, event string) ([]string, error) {
	cfg, err := h.repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	commands := h.configuredHooks(ctx, cfg, event)
	file := filepath.Join(h.repo.Common, "hooks", event)
	if cfg.Get("core.hookspath") != "" {
		if file, err = h.repo.Text(ctx, "rev-parse", "--git-path", "hooks/"+event); err != nil {
			return nil, err
		}
		file = paths.From(dir, file)
	}
	if unix.Access(file, unix.X_OK) == nil {
		commands = append(commands, "exec "+run.Quote(file))
	}
	return commands, nil
}

// configuredHooks asks git which hooks of the configuration are enabled for the event. A git without that
// feature lists none.
func (h Hooks) configuredHooks(ctx context.Context, cfg Config, event string) []string {
	hasEvent := func(name string) bool { return slices.Contains(cfg["hook."+name+".event"], event) }
	if !slices.ContainsFunc(cfg.subsections("hook", "event"), hasEvent) {
		return nil
	}
	names, _ := fieldsOf(ctx, h.repo.Command("hook", "list", "-z", event))
	var commands []string
	for _, name := range names {
		// Git also lists the hook file and disabled hooks, which have no command under that name.
		if command := cfg.Get("hook." + name + ".command"); command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}

// WithoutHooks is args after the options that keep git from running the hooks of
// an index or a ref being written, whether they are files or configured.
func WithoutHooks(args ...string) []string {
	return append([]string{
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "hook.post-index-change.enabled=false",
		"-c", "hook.reference-transaction.enabled=false",
	}, args...)
}

// HooksLeftBehind returns core.hooksPath if it is a relative path that exists in the main checkout and not
// in the worktree at dir. Git then runs no hooks in that worktree.
func (h Hooks) HooksLeftBehind(ctx context.Context, dir string) string {
	cfg, _ := h.repo.Config(ctx)
	folder := cfg.Get("core.hookspath")
	if h.repo.Main == "" || folder == "" || filepath.IsAbs(folder) || paths.IsDir(filepath.Join(dir, folder)) {
		return ""
	}
	if hooks, _ := os.ReadDir(filepath.Join(h.repo.Main, folder)); len(hooks) == 0 {
		return ""
	}
	return folder
}
