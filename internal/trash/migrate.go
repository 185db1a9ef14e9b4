package trash

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// Version 1 of the trash and of sync.json protected objects from git gc with refs. Later versions use a
// git.Backup.
const (
	// An entry had the ref entryRefs + ID, and one more for each annotated tag, named the same up to a suffix.
	entryRefs = "refs/iw/trash/"
	// A synced branch had the ref syncRefs + NAME, with "%" and "/" escaped as in a URL.
	syncRefs = "refs/iw/sync/"
)

// Migrate replaces those refs with backups, once for each repository. A ref is deleted only
// after its objects have been saved, so a run that fails or is killed can be repeated.
func (t *Trash) Migrate(ctx context.Context) error {
	state := t.repo.StateDir()
	done := filepath.Join(state, "refs-migrated")
	if paths.Exists(done) || !paths.Exists(state) {
		return nil
	}
	if paths.Exists(t.dir) || paths.Exists(filepath.Join(state, "sync.json")) {
		if err := t.migrateRefs(ctx); err != nil {
			return err
		}
	}
	return os.WriteFile(done, nil, 0o600)
}

func (t *Trash) migrateRefs(ctx context.Context) error {
	refs, err := t.oldRefs(ctx, entryRefs, syncRefs)
	if len(refs) == 0 {
		return err
	}
	ids, err := t.ids()
	for _, id := range ids {
		own := slices.DeleteFunc(slices.Clone(refs), func(ref oldRef) bool { return !ref.belongsTo(id) })
		if len(own) > 0 {
			err = errors.Join(err, t.whileLocked(ctx, id, func(c *LockedEntry) error { return c.migrate(ctx, own) }))
		}
	}
	for _, ref := range refs {
		if strings.HasPrefix(ref.name, syncRefs) {
			err = errors.Join(err, t.migrateSyncRef(ctx, ref))
		}
	}
	return err
}

func (c *LockedEntry) migrate(ctx context.Context, refs []oldRef) error {
	var ids []string
	for _, ref := range refs {
		ids = append(ids, ref.id)
	}
	if err := c.t.Backup(c.Entry).Add(ctx, ids...); err != nil {
		return err
	}
	if err := c.save(); err != nil { // as version 2, which an iw that knows no backups refuses
		return err
	}
	return c.t.deleteRefs(ctx, refs)
}

// migrateSyncRef gives the objects to each worktree that has the branch, in the trash too.
func (t *Trash) migrateSyncRef(ctx context.Context, ref oldRef) error {
	branch, err := url.PathUnescape(strings.TrimPrefix(ref.name, syncRefs))
	if err != nil {
		return nil // iw did not make it
	}
	save := func(w git.Worktree) error {
		if w.Branch != branch || !paths.Exists(w.Admin) {
			return nil
		}
		return t.repo.SyncBackup(w).Add(ctx, ref.id)
	}
	worktrees, err := t.repo.WorktreesWithMain(ctx)
	for _, w := range worktrees {
		err = errors.Join(err, save(w))
	}
	entries, _ := t.List() // one that cannot be read cannot be restored either
	for _, e := range entries {
		if e.Branch == branch {
			err = errors.Join(err, t.whileLocked(ctx, e.ID, func(c *LockedEntry) error { return save(c.Worktree()) }))
		}
	}
	if err != nil {
		return err
	}
	return t.deleteRefs(ctx, []oldRef{ref})
}

// oldRef is one of those refs, and the object that it points to.
type oldRef struct{ name, id string }

func (r oldRef) belongsTo(entryID string) bool { return strings.HasPrefix(r.name, entryRefs+entryID) }

func (t *Trash) oldRefs(ctx context.Context, patterns ...string) ([]oldRef, error) {
	args := append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, patterns...)
	found, err := lines(ctx, plumbing(t.repo.Common, args...))
	refs := make([]oldRef, len(found))
	for i, line := range found {
		refs[i].name, refs[i].id, _ = strings.Cut(line, " ")
	}
	return refs, err
}

// deleteRefs runs git in a session of its own, so that a kill of iw leaves no lock file.
func (t *Trash) deleteRefs(ctx context.Context, refs []oldRef) error {
	var deletions []string
	for _, ref := range refs {
		deletions = append(deletions, "delete "+ref.name)
	}
	// Deleting any ref locks packed-refs, so parallel runs must take turns.
	cmd := plumbing(t.repo.Common, "-c", "core.packedRefsTimeout=5000", "update-ref", "--stdin")
	cmd.Session = true
	_, err := lines(context.WithoutCancel(ctx), cmd, deletions...)
	return err
}

// dropOldRefs is for an entry that goes before it could be migrated, as on a full disk.
func (c *LockedEntry) dropOldRefs(ctx context.Context) error {
	refs, err := c.t.oldRefs(context.WithoutCancel(ctx), entryRefs+c.ID+"*")
	if len(refs) == 0 {
		return err
	}
	return c.t.deleteRefs(ctx, refs)
}
