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
	"strings"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/paths"
)

// RecoverUpdate deals with an update of w that was killed or has failed, if there is one.
// It finishes one whose files have all moved, and takes any other back.
func (r *Repo) RecoverUpdate(ctx context.Context, w Worktree) error {
	if !w.HasUnfinishedUpdate() {
		return nil
	}
	lock, err := w.lockUpdates(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	journal, found, err := w.savedNow().journal().Read()
	if !found {
		return err
	}
	u := &WorktreeUpdate{updateJournal: journal, repo: r, worktree: w}
	return unfinished(u.recover(context.WithoutCancel(ctx), Editor{Worktree: w, Lock: lock.File()}))
}

func (u *WorktreeUpdate) recover(ctx context.Context, e Editor) error {
	if operation := u.worktree.Operation(); operation != "" {
		return fmt.Errorf("a %s is in progress in %s", operation, u.worktree.Dir)
	}
	if err := u.objects().Restore(ctx); err != nil {
		return err
	}
	head, err := u.worktree.Head(ctx)
	if err != nil {
		return err
	}
	if head == u.From {
		if u.indexHasMoved(ctx) && u.moveHead(ctx, e) == nil {
			return u.finish(ctx, e)
		}
		return u.takeBack(ctx, e)
	}
	if moved, _ := IsAncestor(ctx, u.worktree.Dir, u.To, head); moved {
		return u.finish(ctx, e)
	}
	return u.giveUp(ctx)
}

// indexHasMoved proves that the files have moved too, since the index comes last.
func (u *WorktreeUpdate) indexHasMoved(ctx context.Context) bool {
	staged := u.staged()
	differing, err := u.worktree.stagedSince(ctx, staged.After)
	return err == nil && len(differing) == 0 && staged.Before != staged.After
}

func (u *WorktreeUpdate) moveHead(ctx context.Context, e Editor) error {
	if err := e.refreshIndex(ctx, u.staged().After); err != nil {
		return err
	}
	head, err := u.lockHead(ctx, e)
	if err != nil {
		return err
	}
	return head.commit()
}

func (w Worktree) stagedSince(ctx context.Context, tree string) ([]Delta, error) {
	fields, err := w.Fields(ctx, slices.Concat([]string{"diff-index", "--cached", "--ita-invisible-in-index"}, rawFormat, []string{tree, "--"})...)
	deltas, _ := cutDeltas(fields)
	return deltas, err
}

// takeBack puts the files and the index back as they were. A file that the user has written since stays.
func (u *WorktreeUpdate) takeBack(ctx context.Context, e Editor) error {
	saved := u.worktree.savedNow()
	// All files are judged first, since restoring a .gitattributes changes what git would write.
	var written, changed []Delta
	for _, d := range u.Changes {
		if saved.isIntact(d.Path) {
			continue
		}
		changed = append(changed, d)
		if u.worktree.stateOf(ctx, d) != foreign {
			written = append(written, d)
		}
	}
	for _, d := range written {
		if err := u.worktree.removeWritten(d); err != nil {
			return err
		}
	}
	for _, d := range changed {
		if err := u.putBack(saved, d); err != nil {
			return err
		}
	}
	if err := u.takeIndexBack(ctx, e); err != nil {
		return err
	}
	return u.end()
}

// fileState is who has made what lies at a changed path.
type fileState int

const (
	// incomplete is nothing, or the beginning of the new file.
	incomplete fileState = iota
	complete
	foreign
)

func (w Worktree) stateOf(ctx context.Context, d Delta) fileState {
	if !isFileIn(w.Dir, d.Path) {
		return incomplete
	}
	content, err := contentOf(filepath.Join(w.Dir, d.Path))
	switch {
	case err != nil || d.New == (Blob{}):
		return foreign
	case isBlob(content, d.New.ID):
		return complete
	case len(content) == 0:
		return incomplete
	}
	switch filtered, _ := w.Command("cat-file", "--filters", "--path="+d.Path, d.New.ID).Output(ctx); {
	case bytes.Equal(filtered, content):
		return complete
	case bytes.HasPrefix(filtered, content):
		return incomplete
	}
	return foreign
}

// isBlob spares a git for each file that has no filter.
func isBlob(content []byte, id string) bool {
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

// putBack saves an edited file under another name if its own is taken.
func (u *WorktreeUpdate) putBack(saved savedFiles, d Delta) error {
	switch {
	case u.worktree.occupant(d.Path) != "":
		return u.rescue(saved, d)
	case saved.has(d.Path):
		return keepAs(saved.saved(d.Path), saved.live(d.Path))
	case d.Old.Mode == submoduleMode:
		return os.MkdirAll(saved.live(d.Path), 0o777)
	}
	return nil
}

// rescue leaves a saved file that may hold uncommitted edits in the worktree, as NAME.before-iw.
func (u *WorktreeUpdate) rescue(saved savedFiles, d Delta) error {
	if !u.MergesEdits() || !saved.has(d.Path) || !u.wasEdited(d) {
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

func (u *WorktreeUpdate) wasEdited(d Delta) bool {
	committed, _ := u.worktree.Text(context.Background(), "rev-parse", "--verify", "--quiet", u.From+":"+d.Path)
	return committed != d.Old.ID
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

// giveUp is for a worktree in which the user has moved on to another commit. It only rescues edits that no file may have.
func (u *WorktreeUpdate) giveUp(ctx context.Context) error {
	saved := u.worktree.savedNow()
	for _, d := range u.Changes {
		if saved.isIntact(d.Path) || u.worktree.stateOf(ctx, d) == complete {
			continue
		}
		if err := u.rescue(saved, d); err != nil {
			return err
		}
	}
	return u.end()
}

// restoreOriginals gives a file that has returned to its content before the previous update
// its very bytes and mode again. Git does not keep mixed line endings, or what a filter strips.
func (u *WorktreeUpdate) restoreOriginals(ctx context.Context, e Editor, previous savedFiles) error {
	earlier, _, _ := previous.journal().Read()
	if earlier.To != u.From || earlier.From != u.To {
		return nil
	}
	original := map[string]Blob{}
	for _, d := range earlier.Changes {
		original[d.Path] = d.Old
	}
	var restored []string
	for _, d := range u.Changes {
		if original[d.Path] != d.New || !previous.has(d.Path) || previous.isIntact(d.Path) || u.worktree.stateOf(ctx, d) == foreign {
			continue
		}
		if err := u.worktree.removeWritten(d); err != nil {
			return err
		}
		if err := keepAs(previous.saved(d.Path), previous.live(d.Path)); err != nil {
			return err
		}
		_ = os.Chtimes(previous.live(d.Path), time.Time{}, time.Now()) // so that a build notices
		restored = append(restored, d.Path)
	}
	if len(restored) == 0 {
		return nil
	}
	// Git calls a file modified if its size differs from the index's, until it is added again.
	var unstaged []string
	if u.MergesEdits() {
		var err error
		if unstaged, err = (Combiner{Dir: u.worktree.Dir}).changed(ctx, u.Index.After, u.Files.After); err != nil {
			return err
		}
	}
	return e.feed(ctx, slices.DeleteFunc(restored, func(name string) bool { return slices.Contains(unstaged, name) }), "update-index", "-z", "--stdin")
}

// AdoptKilledUpdate hands RecoverUpdate an update for which only the trees were stored, as in
// version 1 of sync.json. It does nothing if git has collected those.
func (r *Repo) AdoptKilledUpdate(ctx context.Context, req UpdateRequest, contents Contents) error {
	w := req.Worktree
	changes, err := Combiner{Dir: w.Dir}.Deltas(ctx, contents.Files.Before, contents.Files.After)
	if err != nil || w.HasUnfinishedUpdate() {
		return ctx.Err()
	}
	index, err := w.emptyIndex()
	if err != nil {
		return err
	}
	defer index.discard()
	if err := index.command("read-tree", contents.Files.Before).Run(ctx); err != nil {
		return err
	}
	var replaced strings.Builder
	for _, d := range changes {
		if d.Old != (Blob{}) {
			replaced.WriteString(d.Path + "\x00")
		}
	}
	saved := w.savedNow()
	save := index.command("checkout-index", "--force", "--prefix="+saved.saved("")+"/", "-z", "--stdin")
	save.Stdin = strings.NewReader(replaced.String())
	if err := save.Run(ctx); err != nil {
		return err
	}
	return saved.journal().Write(updateJournal{Branch: w.Branch, From: req.From, To: req.To, Reason: req.Reason, Contents: contents, Changes: changes})
}
