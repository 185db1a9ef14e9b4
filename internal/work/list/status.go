package list

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Detail is the result of iw status.
type Detail struct {
	Row
	URL          *string      `json:"url"`
	SetupFailure *string      `json:"setup_failure"`
	Files        []FileReport `json:"files"`
	// Children are the keys of the issues that are stacked on this one.
	Children []string `json:"children"`
	// Lines are the last of the agent's pane.
	Lines []string `json:"lines"`
	// Answer is the last thing that its agent said, also after that has exited.
	Answer *string `json:"answer"`
	Size   *Size   `json:"size"`
}

// Size is that of a worktree's files, ignored ones included.
type Size struct {
	Bytes int64 `json:"bytes"`
	// Complete is false if the count was broken off, so that there are more.
	Complete bool `json:"complete"`
}

// sizeOf is nil for a checkout without a folder. It does not keep the user waiting for a huge one.
func sizeOf(ctx context.Context, c *project.Checkout) *Size {
	if c.Missing {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	bytes, complete := paths.Size(ctx, c.Dir)
	return &Size{Bytes: bytes, Complete: complete}
}

func (r Row) lastAnswer() *string {
	_, conversation := r.project.LastConversation(r.checkout)
	if conversation.Turn.Answer == "" {
		return nil
	}
	return new(ui.Clean(conversation.Turn.Answer))
}

// FileReport is a changed file, with the two letters of git status --short.
type FileReport struct {
	Status string `json:"status"`
	Path   string `json:"path"`
	// Repo is set for a file of a member.
	Repo string `json:"repo,omitempty"`
}

// Status describes one checkout, with up to lines of its agent's output.
func Status(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, lines int) (Detail, error) {
	size := make(chan *Size, 1)
	go func() { size <- sizeOf(ctx, checkout) }()
	o := New(ctx, p, nil) // it loads no other project
	rows, problems := o.look(ctx, []Row{rowOf(ctx, p, checkout)}, nil)
	d := Detail{Row: rows[0], Answer: rows[0].lastAnswer()}
	d.Conflicts = append(d.Conflicts, d.conflictsWithOthers(ctx)...)
	if url := project.IssueURL(p, checkout, cache.Read(p.Repo)); url != "" {
		d.URL = &url
	}
	d.Children = childrenOf(ctx, p, checkout)
	if d.SetupFailed() {
		d.SetupFailure = new(checkout.Hooks().Setup().Failure)
	}
	if d.Changes != nil {
		d.Files = []FileReport{}
	}
	for _, file := range d.files {
		d.Files = append(d.Files, FileReport{Status: file.Code, Path: file.Path})
	}
	for _, part := range d.Parts {
		for _, file := range part.files {
			if part.ID() != d.ID() {
				d.Files = append(d.Files, FileReport{Status: file.Code, Path: file.Path, Repo: part.Name})
			}
		}
	}
	if d.Agent != nil && lines > 0 {
		var err error
		if d.Lines, err = o.Screen(ctx, d.Row, lines); err != nil {
			problems = append(problems, err)
		}
	}
	d.Size = <-size
	if ctx.Err() != nil {
		return Detail{}, ctx.Err()
	}
	for _, problem := range problems {
		caller.Warn("%s", problem)
	}
	if note := d.measured.KeptNote; note != "" {
		caller.Warn("%s: %s", d.Key, note)
	}
	return d, nil
}

// childrenOf leaves out an issue whose base cannot be read. Its own row says why.
func childrenOf(ctx context.Context, p *project.Project, parent *project.Checkout) []string {
	children := []string{}
	all, _ := p.Checkouts(ctx)
	bases := p.Bases()
	for _, c := range all {
		if its, _ := bases.Parent(ctx, c); its != nil && its.Admin == parent.Admin {
			children = append(children, c.Key)
		}
	}
	slices.SortFunc(children, CompareKeys)
	return children
}

// HasScreen reports whether the checkout has a pane to look at.
func (r Row) HasScreen() bool { return r.pane != "" }

// Screen is the last n lines of the row's agent, or else of its first pane. It
// uses the pane that the last Refresh found, so it costs one call.
func (o *Overview) Screen(ctx context.Context, row Row, n int) ([]string, error) {
	if !row.HasScreen() {
		return nil, nil
	}
	reader, err := port.Need[port.Reader](row.backend, "read a pane")
	if err != nil {
		return nil, err
	}
	text, err := reader.Read(ctx, row.pane, n)
	if text == "" {
		return []string{}, err
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n"), err
}

// Diff is all that the checkout has changed since it left its base, committed or
// not: its conflicts, the names of its untracked files, and then the patch that iw diff shows.
func (r Row) Diff(ctx context.Context) (lines []string, err error) {
	if len(r.Parts) == 0 {
		return r.ownDiff(ctx)
	}
	for _, part := range r.Parts {
		own, err := part.ownDiff(ctx)
		if err != nil {
			own = []string{err.Error()}
		}
		lines = slices.Concat(lines, []string{"Repository " + part.Name}, own)
	}
	return lines, ctx.Err()
}

func (r Row) ownDiff(ctx context.Context) ([]string, error) {
	const limit = 512 << 10
	if r.Problem != nil {
		return nil, r.Problem
	}
	var lines []string
	for _, conflict := range r.Conflicts {
		lines = append(lines, "Conflicts with "+conflict.With+" in "+strings.Join(conflict.Files, ", "))
	}
	for _, file := range r.files {
		if file.Code == git.Untracked {
			lines = append(lines, file.Code+" "+file.Path)
		}
	}
	diff, err := r.project.Repo.History().DiffSince(ctx, r.checkout.Worktree, r.measured.BaseCommit, r.measured.ForkPoint)
	if err != nil {
		return nil, err
	}
	defer diff.Close()
	patch, truncated, err := diff.Preview(ctx, limit)
	for line := range strings.Lines(patch) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	if truncated {
		lines = append(lines, "[the rest is too long to show]")
	}
	return lines, err
}
