package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// takeBack puts the files and the index back as they were. A file that the user has written since stays.
func (u *WorktreeUpdate) takeBack(ctx context.Context, e Editor) error {
	saved := u.worktree.savedNow()
	// All files are judged first, since restoring a .gitattributes changes what git would write.
	var written, judged []Delta
	var doubts []error
	for _, d := range u.Changes {
		if saved.isIntact(d.Path) {
			judged = append(judged, d)
			continue
		}
		state, err := u.stateOf(ctx, d)
		if err != nil {
			doubts = append(doubts, fmt.Errorf("cannot tell who has written %s: %w", d.Path, err))
			continue
		}
		judged = append(judged, d)
		if state != foreign {
			written = append(written, d)
		}
	}
	for _, d := range written {
		if err := u.worktree.removeWritten(d); err != nil {
			return err
		}
	}
	for _, d := range judged {
		if err := u.putBack(ctx, saved, d); err != nil {
			return err
		}
	}
	if err := errors.Join(u.takeIndexBack(ctx, e), errors.Join(doubts...)); err != nil {
		return err
	}
	return u.end()
}

// fileState says how far git got in writing the file at a changed path.
type fileState int

const (
	// foreign is a file that git has not written.
	foreign fileState = iota
	// incomplete is nothing, or the beginning of the new file.
	incomplete
	complete
)

// stateOf compares the file at d.Path with what the update would write there. It fails only if a filter does.
func (u *WorktreeUpdate) stateOf(ctx context.Context, d Delta) (fileState, error) {
	if !isFileIn(u.worktree.Dir, d.Path) {
		return incomplete, nil
	}
	content, err := contentOf(filepath.Join(u.worktree.Dir, d.Path))
	switch {
	case err != nil || d.New == (Blob{}) || d.New.Mode == submoduleMode:
		return foreign, nil
	case IsBlob(content, d.New.ID):
		return complete, nil
	case len(content) == 0:
		return incomplete, nil
	case u.worktree.Command("cat-file", "-e", d.New.ID).Run(ctx) != nil: // git gc has deleted it
		return foreign, nil
	}
	withNewAttributes := func(args ...string) ([]byte, error) {
		cmd := u.worktree.Command(args...)
		cmd.Env = run.With(cmd.Env, "GIT_ATTR_SOURCE="+u.Files.After)
		return cmd.Output(ctx)
	}
	if id, _ := withNewAttributes("hash-object", "--", d.Path); string(id) == d.New.ID+"\n" {
		return complete, nil
	}
	switch filtered, err := withNewAttributes("cat-file", "--filters", "--path="+d.Path, d.New.ID); {
	case err != nil:
		return foreign, err
	case bytes.Equal(filtered, content):
		return complete, nil
	case bytes.HasPrefix(filtered, content):
		return incomplete, nil
	}
	return foreign, nil
}

// IsBlob reports whether content has this object id. It runs no git, and so applies no filter.
func IsBlob(content []byte, id string) bool {
	digest := sha1.New()
	if len(id) == 2*sha256.Size {
		digest = sha256.New()
	}
	fmt.Fprintf(digest, "blob %d\x00", len(content))
	digest.Write(content)
	return fmt.Sprintf("%x", digest.Sum(nil)) == id
}

// removeWritten also removes the folders that git has made for a new path, as far as they are empty.
func (w Worktree) removeWritten(d Delta) error {
	if isFileIn(w.Dir, d.Path) {
		if err := os.Remove(filepath.Join(w.Dir, d.Path)); err != nil {
			return err
		}
	}
	if d.Old == (Blob{}) || (d.New.Mode == submoduleMode && d.Old.Mode != submoduleMode) {
		for dir := d.Path; dir != "."; dir = filepath.Dir(dir) {
			_ = syscall.Rmdir(filepath.Join(w.Dir, dir))
		}
	}
	return nil
}

// putBack restores a saved file. If something else is at its path by now, an edited file is rescued under another
// name.
func (u *WorktreeUpdate) putBack(ctx context.Context, saved savedFiles, d Delta) error {
	switch {
	case saved.isIntact(d.Path):
	case u.worktree.occupant(d.Path) != "":
		return u.rescue(ctx, saved, d)
	case saved.has(d.Path):
		return keepAs(saved.saved(d.Path), saved.live(d.Path))
	case d.Old.Mode == submoduleMode:
		return os.MkdirAll(saved.live(d.Path), 0o777)
	}
	return nil
}

// rescue leaves a saved file that may hold uncommitted edits in the worktree, as NAME.before-iw.
func (u *WorktreeUpdate) rescue(ctx context.Context, saved savedFiles, d Delta) error {
	if !u.MergesEdits() || !saved.has(d.Path) {
		return nil
	}
	if committed, _ := u.worktree.Text(ctx, "rev-parse", "--verify", "--quiet", u.From+":"+d.Path); committed == d.Old.ID {
		return nil
	}
	name := d.Path + ".before-iw"
	if parent := filepath.Dir(d.Path); !paths.IsDir(saved.live(parent)) {
		name = filepath.Base(name)
	}
	for {
		if err := keepAs(saved.saved(d.Path), saved.live(name)); !errors.Is(err, fs.ErrExist) {
			return err
		}
		name += "~"
	}
}

// takeIndexBack resets only the entries that are as the update has made them.
func (u *WorktreeUpdate) takeIndexBack(ctx context.Context, e Editor) (err error) {
	staged := u.staged()
	made := u.Changes
	if u.MergesEdits() {
		if made, err = (Combiner{Dir: u.worktree.Dir}).Deltas(ctx, staged.Before, staged.After); err != nil {
			return err
		}
	}
	differing, err := u.worktree.stagedSince(ctx, staged.Before)
	if err != nil {
		return err
	}
	entries := map[string]Blob{}
	for _, d := range differing {
		if slices.Contains(made, d) {
			entries[d.Path] = d.Old
		}
	}
	if err := e.SetIndex(ctx, entries); err != nil || len(entries) == 0 {
		return err
	}
	return e.refreshIndex(ctx, staged.Before)
}
