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
	// Repair is nil unless the leftover is provably iw's own, and holds no work
	// that repairing it would lose.
	Repair func(context.Context) error
}

// Leftovers changes nothing, and passes over what a live run is busy with.
func (t *Trash) Leftovers(ctx context.Context) ([]Leftover, error) {
	// Pins come first: a removal that starts meanwhile makes its folder before its pin.
	pins, err := t.pins(ctx, "")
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
	for _, pin := range pins {
		if !pinnedBy(ids, pin) {
			found = append(found, Leftover{Detail: pin + " belongs to no entry of the trash",
				Hint: "If you need none of its commits: git update-ref -d " + run.Quote(pin)})
		}
	}
	if junk := filepath.Join(t.dir, junkFolder); paths.Exists(junk) && !store.Held(t.sweepLock()) {
		found = append(found, junkAt(junk, func(context.Context) error { return Erase(junk) }))
	}
	return found, err
}

// pinnedBy reports whether the pin's name starts with one of the sorted ids.
func pinnedBy(ids []string, pin string) bool {
	name := strings.TrimPrefix(pin, pinPrefix)
	n, exact := slices.BinarySearch(ids, name)
	return exact || n > 0 && strings.HasPrefix(name, ids[n-1])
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
				return t.whileClaimed(ctx, id, func(c *LockedEntry) error { return c.filesIn().deleteOriginal() })
			})}
		}
	}
	return nil
}
