package trash

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// Leftover is something that a killed run left, or that iw cannot read.
type Leftover struct {
	Detail, Hint string
	// Entry is set when a removal or restoration is unfinished.
	Entry *Entry
	// Repair is set only if the leftover is certainly iw's own, and repairing it loses no work.
	Repair func(context.Context) error
}

// Leftovers lists what killed runs have left. It changes nothing, and skips entries that a live run is
// working on.
func (t *Trash) Leftovers(ctx context.Context) ([]Leftover, error) {
	refs, err := t.oldRefs(ctx, entryRefs, syncRefs)
	if err != nil {
		return nil, err
	}
	ids, err := t.ids()
	var found []Leftover
	for _, id := range ids {
		if !store.Held(t.lockPath(id)) {
			found = append(found, t.leftoversOf(id)...)
		}
	}
	for _, ref := range refs {
		found = append(found, t.leftoverRef(ref, ids))
	}
	if junk := filepath.Join(t.dir, junkFolder); paths.Exists(junk) && !store.Held(t.sweepLock()) {
		found = append(found, junkAt(junk, func(context.Context) error { return Erase(junk) }))
	}
	return found, err
}

// leftoverRef is a ref that Migrate could not replace, or that an earlier iw has made since.
func (t *Trash) leftoverRef(ref oldRef, entryIDs []string) Leftover {
	if strings.HasPrefix(ref.name, entryRefs) && !slices.ContainsFunc(entryIDs, ref.belongsTo) {
		return Leftover{Detail: ref.name + " belongs to no entry of the trash",
			Hint: "If you need none of its commits: git update-ref -d " + run.Quote(ref.name)}
	}
	return Leftover{Detail: ref.name + " was made by an earlier iw, and git push --mirror would send it", Hint: fixHint, Repair: t.migrateRefs}
}

const fixHint = "Run 'iw doctor --fix'"

func junkAt(dir string, repair func(context.Context) error) Leftover {
	return Leftover{Detail: dir + " is only partly deleted", Hint: fixHint, Repair: repair}
}

func (t *Trash) leftoversOf(id string) []Leftover {
	home := filepath.Join(t.dir, id)
	repair := func(ctx context.Context) error { return t.Settle(ctx, id) }
	switch e, found, err := t.load(id); {
	case err != nil:
		return []Leftover{{Detail: err.Error(), Hint: fault.From(err).Hint}}
	case !found && t.isEmpty(id):
		return []Leftover{{Detail: home + " is an empty entry", Hint: fixHint, Repair: func(ctx context.Context) error {
			t.Tidy(ctx)
			if paths.Exists(home) && t.isEmpty(id) && !store.Held(t.lockPath(id)) {
				return fmt.Errorf("cannot delete %s", home)
			}
			return nil
		}}}
	case !found:
		return []Leftover{{Detail: home + " has lost its entry.json", Hint: "Copy what you need from it, then delete it"}}
	case e.State != Kept:
		return []Leftover{{Detail: fmt.Sprintf("iw was interrupted while %s %s", e.State, e.Key), Hint: fixHint, Entry: &e, Repair: repair}}
	default:
		if junk := (&LockedEntry{Entry: e, t: t}).filesIn().junk(); paths.Exists(junk) {
			return []Leftover{junkAt(junk, func(ctx context.Context) error {
				return t.whileLocked(ctx, id, func(c *LockedEntry) error { return c.filesIn().deleteOriginal() })
			})}
		}
	}
	return nil
}
