package list

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/parallel"
	"github.com/iterative-works/iw/internal/project"
)

// Inspect asks git about rows. While no commit has moved, that is one git a row.
func (o *Overview) Inspect(ctx context.Context, rows []Row) {
	rows = withMembers(rows)
	histories := map[*project.Project]*history{}
	for _, row := range rows {
		if histories[row.project] == nil {
			histories[row.project] = openHistory(row.project)
		}
	}
	// Run one more git than there are cores, since each spends its start and its end waiting.
	cores := runtime.GOMAXPROCS(0)
	found := parallel.Map(rows, cores+1, func(row Row) GitState {
		state := GitState{inspected: time.Now(), fingerprint: row.currentFingerprint()}
		state.Problem = fault.From(state.read(ctx, row.checkout, histories[row.project], len(rows) >= cores))
		return state
	})
	for _, h := range histories {
		h.close(ctx)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for n, row := range rows {
		found[n].Commit = histories[row.project].commit(found[n].head)
		o.states[row.ID()] = found[n]
	}
}

// Inspect asks git about one checkout. Of the row, only the GitState and Git are filled in.
func Inspect(ctx context.Context, p *project.Project, c *project.Checkout) Row {
	o := &Overview{rows: []Row{{project: p, checkout: c}}, states: map[string]GitState{}}
	o.Inspect(ctx, o.rows)
	rows, _ := o.Rows()
	return rows[0]
}

// read asks git about the checkout. If it fails halfway, the fields that it has filled in stay.
func (c *GitState) read(ctx context.Context, checkout *project.Checkout, h *history, crowded bool) error {
	if err := cmp.Or(checkout.HalfTrashed(), checkout.BrokenLink()); err != nil {
		return err
	}
	if checkout.Missing {
		return fault.New(project.CodeNotFound, "%s no longer holds the worktree", checkout.Dir).WithHint("'iw rm %s' clears it away. %s", checkout.Key, project.IfMoved)
	}
	status, err := checkout.Status(ctx, crowded)
	if err != nil {
		return err
	}
	c.head = status.Head
	c.files = status.Files
	c.Changes = countChanges(status.Files, checkout.Operation())
	c.git.Dirty = new(len(c.files) > 0)
	if c.head == "" {
		return nil
	}
	s, refs, err := h.compare(ctx, checkout, c.head)
	if err == nil && refs.Named.Commit != "" {
		c.setMeasurement(s.measurement, refs)
	}
	return err
}

func (c *GitState) setMeasurement(m measurement, refs references) {
	c.measured = m
	c.references = refs
	c.Base = &m.Base
	c.BaseGuessed = m.Guessed
	c.git.Ahead = &m.Ahead
	c.git.Behind = &m.Behind
	if !m.Undecided {
		c.git.Merged = &m.Merged
	}
	if refs.Parent != nil {
		c.Parent = &refs.Parent.Key
	}
	if refs.pushed.Ref != "" {
		c.Unpushed = &m.Unpushed
	}
	switch {
	case len(m.Conflicts) > 0:
		c.Conflicts = []Conflict{{With: m.Base, Files: m.Conflicts}}
	case !m.Unforeseen:
		c.Conflicts = []Conflict{}
	}
}

// currentFingerprint differs after most things that change git's answers, though not
// after a mere edit. It costs no subprocess.
func (r Row) currentFingerprint() string {
	fingerprint := fmt.Sprint(r.checkout.Dir, r.checkout.Missing)
	for _, name := range []string{"index", "HEAD", "logs/HEAD"} {
		if info, err := os.Stat(filepath.Join(r.checkout.Admin, name)); err == nil {
			fingerprint += fmt.Sprint(info.ModTime().UnixNano(), info.Size())
		}
	}
	if r.Agent != nil {
		fingerprint += string(r.Agent.State)
	}
	if r.Setup != nil {
		fingerprint += string(*r.Setup)
	}
	return fingerprint
}

// Inspected is when git was last asked about the row, or zero.
func (r Row) Inspected() time.Time { return r.inspected }

// Outdated lists the rows that are new, whose fingerprint has changed, or whose base,
// or a remote's copy of it, has moved. As a rule it runs no git.
func (o *Overview) Outdated(ctx context.Context) []Row {
	type place struct {
		project *project.Project
		ref     string
	}
	tips := map[place]string{}
	readers := map[*project.Project]func(context.Context, string) (string, error){}
	moved := func(p *project.Project, on project.Base) bool {
		at := place{p, on.Ref}
		if _, known := tips[at]; !known && on.Ref != "" {
			if readers[p] == nil {
				readers[p] = p.Repo.TipReader()
			}
			tips[at], _ = readers[p](ctx, on.Ref) // an inspection says why it failed
		}
		return on.Ref != "" && tips[at] != on.Commit
	}
	rows, _ := o.Rows()
	outdated := func(row Row) bool {
		return row.fingerprint != row.currentFingerprint() || slices.ContainsFunc(row.references.all(), func(on project.Base) bool { return moved(row.project, on) })
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return !slices.ContainsFunc(withMembers([]Row{row}), outdated) })
}
