package work

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/fault"
)

// Inspect asks git about rows. While no commit has moved, that is one git a row.
func (b *Board) Inspect(ctx context.Context, rows []Row) {
	histories := map[*Project]*history{}
	for _, row := range rows {
		if histories[row.project] == nil {
			row.project.forgetBases()
			histories[row.project] = row.project.openHistory()
		}
	}
	// One more than the cores, since each git begins and ends by waiting.
	cores := runtime.GOMAXPROCS(0)
	found, slots := make([]Checkout, len(rows)), make(chan struct{}, cores+1)
	var wg sync.WaitGroup
	for n, row := range rows {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			c := &found[n]
			c.inspected, c.signs = time.Now(), row.signsOfChange()
			c.Problem = fault.From(c.read(ctx, row.issue, histories[row.project], len(rows) >= cores))
		})
	}
	wg.Wait()
	for _, h := range histories {
		h.close(ctx)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for n, row := range rows {
		found[n].Commit = histories[row.project].commit(found[n].head)
		b.checkouts[row.ID()] = found[n]
	}
}

// read keeps what it has learnt when it fails.
func (c *Checkout) read(ctx context.Context, issue *Issue, h *history, crowded bool) error {
	if issue.Missing {
		return fault.New(CodeNotFound, "%s no longer holds the worktree", issue.Dir).WithHint("'iw rm %s' clears it away", issue.Key)
	}
	status, err := issue.Status(ctx, crowded)
	if err != nil {
		return err
	}
	c.head, c.files, c.Changes = status.Head, status.Files, countChanges(status.Files, issue.Operation())
	if c.git.Dirty = new(len(c.files) > 0); c.head == "" {
		return nil
	}
	s, on, err := h.standing(ctx, issue, c.head)
	if err == nil && on.Commit != "" {
		c.Base, c.baseCommit = new(on.name()), on.Commit
		c.git.Ahead, c.git.Behind, c.git.Merged = &s.Ahead, &s.Behind, &s.Merged
	}
	return err
}

// signsOfChange differs after most things that change git's answers, though not
// after a mere edit. It costs no subprocess.
func (r Row) signsOfChange() string {
	signs := fmt.Sprint(r.issue.Dir, r.issue.Missing)
	for _, name := range []string{"index", "HEAD", "logs/HEAD"} {
		if info, err := os.Stat(filepath.Join(r.issue.Admin, name)); err == nil {
			signs += fmt.Sprint(info.ModTime().UnixNano(), info.Size())
		}
	}
	if r.Agent != nil {
		signs += string(r.Agent.State)
	}
	if r.Setup != nil {
		signs += string(*r.Setup)
	}
	return signs
}

// Inspected is when git was last asked about the row, or zero.
func (r Row) Inspected() time.Time { return r.inspected }

// Outdated lists the rows that are new, that show signs of change, or whose base
// has been seen to move since they were inspected.
func (b *Board) Outdated() (outdated []Row) {
	rows, _ := b.Rows()
	baseID := func(r Row) string { return r.project.Repo.Common + "\x00" + *r.Base }
	latest := map[string]Checkout{}
	for _, row := range rows {
		if row.Base != nil && row.inspected.After(latest[baseID(row)].inspected) {
			latest[baseID(row)] = row.Checkout
		}
	}
	for _, row := range rows {
		if row.signs != row.signsOfChange() || row.Base != nil && row.baseCommit != latest[baseID(row)].baseCommit {
			outdated = append(outdated, row)
		}
	}
	return outdated
}
