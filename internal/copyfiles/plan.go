package copyfiles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
)

// maxWarnings keeps a folder of unreadable files from flooding the terminal.
const maxWarnings = 20

// plan is what is left to do. Making one only reads.
type plan struct {
	// to is nil when the worktree does not exist yet.
	from, to *tree
	copies   []entry
	links    []string
	// linked has every path that is to be a link, made already or not.
	linked map[string]bool
	// seen has the paths considered for copying, and whether each held anything untracked.
	seen   map[string]bool
	result Result
}

// entry is a file, link or folder to copy. Only the type of mode is sure to be set.
type entry struct {
	path string
	mode fs.FileMode
}

func (p *plan) warn(format string, args ...any) {
	switch warnings := &p.result.Warnings; {
	case len(*warnings) < maxWarnings:
		*warnings = append(*warnings, fmt.Sprintf(format, args...))
	case len(*warnings) == maxWarnings:
		*warnings = append(*warnings, "further warnings about files are left out")
	}
}

func (p *plan) fill(ctx context.Context, o Options) error {
	p.linked = map[string]bool{}
	for _, pattern := range o.Link {
		if err := p.glob(ctx, "worktree.link", pattern, func(e entry) bool { return p.addLink(ctx, e.path) }); err != nil {
			return err
		}
	}
	for _, pattern := range o.Copy {
		if err := p.glob(ctx, "worktree.copy", pattern, func(e entry) bool { return p.addCopy(ctx, e) }); err != nil {
			return err
		}
	}
	if err := p.include(ctx); err != nil {
		return err
	}
	slices.Sort(p.links)
	slices.SortFunc(p.copies, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	p.leaveOutUnmovable(ctx)
	return ctx.Err()
}

// glob gives add each match of pattern. add reports whether it was untracked.
func (p *plan) glob(ctx context.Context, key, pattern string, add func(entry) bool) error {
	clean := path.Clean(pattern)
	if !filepath.IsLocal(clean) {
		p.warn("%s: %q is skipped: it leads outside the main checkout", key, pattern)
		return nil
	}
	matches, err := p.from.glob(ctx, clean)
	if fault.Is(err, codePatternLimit) {
		return err
	}
	if err != nil {
		p.warn("%s: %q is skipped: %v", key, pattern, err)
		return nil
	}
	found := false
	untracked := false
	for _, name := range matches {
		info, err := p.from.Stat(name)
		if err != nil {
			continue
		}
		if err := p.readIndexes(ctx); err != nil {
			return err
		}
		found = true
		untracked = add(entry{path.Clean(name), info.Mode()}) || untracked
	}
	switch base, _ := doublestar.SplitPattern(clean); {
	case untracked:
	case found:
		p.warn("%s: %q matches only what git tracks, which comes from the branch", key, pattern)
	case filepath.IsLocal(base) && p.from.folder(path.Clean(base)) >= repository:
		p.warn("%s: %q matches nothing: iw follows no link and enters no other repository", key, pattern)
	default:
		p.warn("%s: %q matches nothing", key, pattern)
	}
	return ctx.Err()
}

func (p *plan) readIndexes(ctx context.Context) error {
	if err := p.from.readIndex(ctx); err != nil || p.to == nil {
		return err
	}
	return p.to.readIndex(ctx)
}

func (p *plan) addLink(ctx context.Context, name string) (untracked bool) {
	switch {
	case name == "." || p.from.tracked[name]:
		return false
	case p.from.holding[name]:
		return p.addLinksInside(ctx, name)
	case under(p.linked, name):
		return true
	}
	if p.vacant(name, false) {
		p.links = append(p.links, name)
	} else if target, err := p.to.root.Readlink(name); err != nil || target != p.target(name) {
		if _, err := p.to.Stat(name); err == nil && !p.to.tracked[name] && !p.to.holding[name] {
			p.warn("%q is not linked: the worktree has one already", name)
		}
		return true
	}
	p.linked[name] = true
	return true
}

// addLinksInside is for a folder of which git tracks a part. It links what git ignores
// there. Any other untracked file is somebody's work in progress.
func (p *plan) addLinksInside(ctx context.Context, folder string) (untracked bool) {
	ignored, err := git.At(p.from.dir).IgnoredIn(ctx, folder)
	if err != nil {
		p.warn("%q is not linked: %v", folder, err)
		return true
	}
	for _, name := range ignored {
		if name = path.Clean(name); name != folder {
			untracked = p.addLink(ctx, name) || untracked
		}
	}
	return untracked
}

// target is absolute, so that a link still holds after the worktree moves.
func (p *plan) target(name string) string { return filepath.Join(p.from.dir, name) }

func (p *plan) addCopy(ctx context.Context, e entry) (untracked bool) {
	if untracked, seen := p.seen[e.path]; seen {
		return untracked
	}
	untracked = true
	switch {
	case p.from.tracked[e.path] || isGit(e.path) || ctx.Err() != nil:
		untracked = false
	case under(p.linked, e.path):
	case e.mode.IsDir():
		untracked = p.addFolder(ctx, e)
	case !e.mode.IsRegular() && e.mode&fs.ModeSymlink == 0:
		p.warn("%q is not copied: it is a pipe, socket or device", e.path)
	case p.vacant(e.path, false):
		p.copies = append(p.copies, e)
	}
	p.seen[e.path] = untracked
	return untracked
}

func (p *plan) addFolder(ctx context.Context, e entry) (untracked bool) {
	if p.from.folder(e.path) == repository {
		p.warn("%q is not copied: it is a worktree or repository of its own", e.path)
		return true
	}
	children, err := p.from.ReadDir(e.path)
	if err != nil {
		p.warn("%q is not copied: %v", e.path, cause(err))
		return true
	}
	untracked = e.path != "." && !p.from.holding[e.path]
	if untracked && p.vacant(e.path, true) {
		p.copies = append(p.copies, e)
	}
	for _, child := range children {
		untracked = p.addCopy(ctx, entry{path.Join(e.path, child.Name()), child.Type()}) || untracked
	}
	return untracked
}

// vacant reports whether name can be made in the worktree. A tracked path is
// taken even when it is absent, as in a sparse checkout.
func (p *plan) vacant(name string, isDir bool) bool {
	if p.to == nil {
		return true
	}
	parent := p.to.folder(path.Dir(name))
	switch {
	case parent >= repository:
		p.warn("%q is skipped: in the worktree, a link, file or repository stands in place of its folder", name)
	case under(p.to.tracked, name) || (p.to.holding[name] && !isDir):
		p.warn("%q is skipped: the worktree's branch tracks that path", name)
	case parent == absent:
		return true
	default:
		_, err := p.to.root.Lstat(name)
		return errors.Is(err, fs.ErrNotExist)
	}
	return false
}

// cause drops the path from an error, for messages that quote it themselves.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
