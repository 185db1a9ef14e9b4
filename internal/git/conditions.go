package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// Conditions are everything apart from the commit that decides what a checkout writes.
type Conditions struct {
	// Digest covers git itself, its settings, the attributes and sparse patterns that
	// no commit holds, replaced objects, and the mode and owner of a new folder.
	Digest string
	// Filters is whether any filter is configured. What one writes may depend on anything.
	Filters bool
	// IgnoresEdits is core.ignoreStat, under which only a reset looks at the files.
	IgnoresEdits bool
}

// ConditionsOfRoot are the Conditions of the checkout from which new worktrees inherit their settings.
func (b Builder) ConditionsOfRoot(ctx context.Context) (Conditions, error) {
	return b.Conditions(ctx, Worktree{Dir: b.repo.Root(), Admin: b.repo.mainAdmin()})
}

// Conditions asks git in w, since settings can depend on its branch and git folder.
func (b Builder) Conditions(ctx context.Context, w Worktree) (Conditions, error) {
	listed, err := w.Text(ctx, "config", "-z", "--list")
	if err != nil {
		return Conditions{}, err
	}
	cfg := parseConfig(listed)
	// An object can be replaced, and attributes can be read from another tree.
	revisions := []string{"rev-parse", "--glob=refs/replace/*"}
	if source := cmp.Or(os.Getenv("GIT_ATTR_SOURCE"), cfg.Get("attr.tree")); source != "" {
		revisions = append(revisions, "--revs-only", "--end-of-options", source)
	}
	objects, err := w.Text(ctx, revisions...)
	if err != nil {
		return Conditions{}, err
	}
	top, err := os.Stat(w.Dir)
	if err != nil {
		return Conditions{}, err
	}

	found := Conditions{IgnoresEdits: cfg.Bool("core.ignorestat")}
	digest := sha256.New()
	fmt.Fprintln(digest, objects, top.Mode(), os.Getenv("GIT_ATTR_NOSYSTEM"), os.Getenv("GIT_NO_REPLACE_OBJECTS"))
	if stat, ok := top.Sys().(*syscall.Stat_t); ok {
		fmt.Fprintln(digest, stat.Uid, stat.Gid)
	}
	program, _ := run.LookPath("git")
	if info, err := os.Stat(program); err == nil {
		fmt.Fprintln(digest, info.Size(), info.ModTime().UnixNano())
	}
	for _, key := range slices.Sorted(maps.Keys(cfg)) {
		found.Filters = found.Filters || strings.HasPrefix(key, "filter.")
		if affectsCheckout(key) {
			fmt.Fprintf(digest, "%q %q\n", key, cfg.Get(key))
		}
	}
	for _, file := range b.patternFiles(w, cfg, program) {
		text, _ := paths.Read(file) // git too takes an unreadable file for empty
		fmt.Fprintf(digest, "%q\n", text)
	}
	found.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return found, nil
}

// affectsCheckout reports whether a config key may change what a checkout writes. It goes by whole
// sections, to cover the keys of a later git, but excepts keys that differ between worktrees or that
// package managers set.
func affectsCheckout(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return slices.Contains([]string{"core", "filter", "attr", "index", "sparse", "feature"}, section) &&
		!slices.Contains([]string{"core.bare", "core.worktree", "core.hookspath", "core.editor", "core.pager", "core.sshcommand"}, key)
}

// patternFiles are those from which git reads attributes and sparse patterns, outside any commit.
func (b Builder) patternFiles(w Worktree, cfg Config, program string) []string {
	home := os.Getenv("HOME")
	users := cfg.Get("core.attributesfile")
	if rest, ok := strings.CutPrefix(users, "~/"); ok {
		users = filepath.Join(home, rest)
	}
	files := []string{
		"/etc/gitattributes",
		filepath.Join(filepath.Dir(program), "../etc/gitattributes"),
		paths.From(w.Dir, cmp.Or(users, filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git/attributes"))),
		filepath.Join(b.repo.Common, "info/attributes"),
	}
	if cfg.Bool("core.sparsecheckout") {
		files = append(files, filepath.Join(w.Admin, "info/sparse-checkout"))
	}
	return files
}
