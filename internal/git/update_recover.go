package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	head, err := u.repo.HeadCommit(ctx, u.worktree)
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

// giveUp ends an update in a worktree where the user has since moved to another commit. It changes no file, and
// only rescues the saved edits that the worktree may have lost.
func (u *WorktreeUpdate) giveUp(ctx context.Context) error {
	saved := u.worktree.savedNow()
	for _, d := range u.Changes {
		if state, _ := u.stateOf(ctx, d); state == complete || saved.isIntact(d.Path) {
			continue
		}
		if err := u.rescue(ctx, saved, d); err != nil {
			return err
		}
	}
	return u.end()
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
