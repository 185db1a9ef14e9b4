package dash

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/iterative-works/iw/internal/work"
	"github.com/iterative-works/iw/port"
)

// boardChanged tells a model to read the board again.
type boardChanged struct{}

// feed keeps a board current at little cost. The backend says when to ask it.
// Git is asked at once about rows that show signs of change, and about the
// others one at a time, since an edited file gives no sign.
type feed struct {
	board *work.Board
	// selected is the id of the row that gets every other turn.
	selected atomic.Value
	// everything is set when the user wants all rows inspected now.
	everything       atomic.Bool
	refresh, inspect chan struct{}
}

func newFeed(board *work.Board) *feed {
	return &feed{board: board, refresh: make(chan struct{}, 1), inspect: make(chan struct{}, 1)}
}

func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (f *feed) followBackend(ctx context.Context, changed func()) {
	var signals <-chan struct{}
	var tick <-chan time.Time
	if watcher, ok := f.board.Backend.(port.Watcher); ok {
		signals = watcher.Watch(ctx)
	} else {
		tick = time.Tick(time.Second)
	}
	for ctx.Err() == nil {
		f.board.Refresh(ctx)
		nudge(f.inspect)
		changed()
		select {
		case <-ctx.Done():
		case <-signals:
		case <-tick:
		case <-f.refresh:
		}
	}
}

func (f *feed) followGit(ctx context.Context, changed func()) {
	turn := time.NewTimer(pause(0))
	defer turn.Stop()
	for selected := true; ; {
		select {
		case <-ctx.Done():
			return
		case <-f.inspect:
			due := f.board.Outdated()
			if f.everything.Swap(false) {
				due, _ = f.board.Rows()
			}
			if len(due) == 0 {
				continue
			}
			f.board.Inspect(ctx, due)
		case <-turn.C:
			began := time.Now()
			f.board.Inspect(ctx, f.next(selected))
			turn.Reset(pause(time.Since(began)))
			selected = !selected
		}
		changed()
	}
}

// next is the selected row, or the one that was inspected longest ago.
func (f *feed) next(selected bool) []work.Row {
	rows, _ := f.board.Rows()
	if n := slices.IndexFunc(rows, func(r work.Row) bool { return r.ID() == f.selected.Load() }); selected && n >= 0 {
		return rows[n : n+1]
	}
	slices.SortFunc(rows, func(a, b work.Row) int { return a.Inspected().Compare(b.Inspected()) })
	return rows[:min(1, len(rows))]
}

// pause holds the rotation to a two-hundredth of the time, however large the
// repository, and within bounds that keep it of use.
func pause(took time.Duration) time.Duration {
	return min(max(200*took, 2*time.Second), 30*time.Second)
}
