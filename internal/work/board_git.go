package work

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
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
	s, bases, err := h.standing(ctx, issue, c.head)
	if err == nil && len(bases) > 0 {
		c.Base, c.bases = new(bases[0].name()), bases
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

// Outdated lists the rows that are new, that show signs of change, or whose base,
// or a remote's copy of it, has moved. As a rule it runs no git.
func (b *Board) Outdated(ctx context.Context) []Row {
	type place struct {
		project *Project
		ref     string
	}
	tips := map[place]string{}
	moved := func(p *Project, on base) bool {
		at := place{p, on.Ref}
		if _, known := tips[at]; !known && on.Ref != "" {
			tips[at], _ = p.Repo.Tip(ctx, on.Ref) // an inspection says why it failed
		}
		return on.Ref != "" && tips[at] != on.Commit
	}
	rows, _ := b.Rows()
	return slices.DeleteFunc(rows, func(row Row) bool {
		return row.signs == row.signsOfChange() && !slices.ContainsFunc(row.bases, func(on base) bool { return moved(row.project, on) })
	})
}
