package dash

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/work/list"
)

// overviewChanged tells a model to read the overview again.
type overviewChanged struct{}

// feed keeps an overview current at little cost. It asks the backend when that signals a change. It asks
// git at once about rows whose fingerprint has changed. Editing a file changes no fingerprint, so it also
// asks about the other rows in rotation, one at a time.
type feed struct {
	overview *list.Overview
	// selected is the id of the row under the cursor. It gets every second turn of the rotation.
	selected atomic.Value
	// everything is set when the user wants all rows inspected now.
	everything       atomic.Bool
	refresh, inspect chan struct{}

	send    func(tea.Msg)
	running sync.WaitGroup
	// announced is what the rows looked like when the model last heard of them.
	announced atomic.Value
}

func newFeed(o *list.Overview) *feed {
	return &feed{overview: o, refresh: make(chan struct{}, 1), inspect: make(chan struct{}, 1)}
}

func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// announce tells the model to redraw, but only if something on the screen would change, such as an age.
func (f *feed) announce() {
	rows, troubles := f.overview.Rows()
	look, _ := json.Marshal(rows)
	for _, row := range rows {
		look = append(look, Plain(row, time.Now())...)
		look = append(look, pullCell(row, time.Now()).Render(false)...)
	}
	if now := string(look) + fmt.Sprint(troubles); f.announced.Swap(now) != now {
		f.send(overviewChanged{})
	}
}

func (f *feed) followBackend(ctx context.Context) {
	var servers watch
	for ctx.Err() == nil {
		f.overview.Refresh(ctx)
		nudge(f.inspect)
		f.announce()
		if servers.follow(ctx, f.overview.Backends()) {
			continue // a change may have come before the watch
		}
		select {
		case <-ctx.Done():
		case <-servers.signals:
		case <-servers.tick:
		case <-f.refresh:
		}
	}
}

// followGit asks git about the rows that are due. It has no timer of its own: followBackend wakes it, so
// an idle dashboard wakes only once for both.
func (f *feed) followGit(ctx context.Context) {
	turn := time.Now().Add(pause(0))
	selected := true
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.inspect:
		}
		if began := time.Now(); began.After(turn) {
			f.overview.Inspect(ctx, f.next(selected))
			turn = began.Add(pause(time.Since(began)))
			selected = !selected
		}
		due := f.overview.Outdated(ctx)
		if f.everything.Swap(false) {
			due, _ = f.overview.Rows()
		}
		if len(due) > 0 {
			f.overview.Inspect(ctx, due)
		}
		f.overview.Foresee(ctx)
		f.announce()
	}
}

// next is the selected row, or the one that was inspected longest ago.
func (f *feed) next(selected bool) []list.Row {
	rows, _ := f.overview.Rows()
	if n := slices.IndexFunc(rows, func(r list.Row) bool { return r.ID() == f.selected.Load() }); selected && n >= 0 {
		return rows[n : n+1]
	}
	slices.SortFunc(rows, func(a, b list.Row) int { return a.Inspected().Compare(b.Inspected()) })
	return rows[:min(1, len(rows))]
}

// pause is the time until the rotation's next turn, after one that took this long. It keeps git busy for
// about 0.5% of the time, however large the repository.
func pause(took time.Duration) time.Duration {
	return min(max(200*took, time.Second), 30*time.Second)
}
