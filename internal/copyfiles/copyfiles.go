// Package copyfiles gives a new worktree the files that git does not: copies of, and
// links to, untracked files of the main checkout. It follows no link in either
// tree, enters no other repository, and replaces nothing.
package copyfiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
)

// codeFailed is a file that could not be written into the worktree.
const codeFailed fault.Code = "copy_failed"

// Options says what goes where. From/.worktreeinclude adds to Copy.
type Options struct {
	// From is the main checkout, or empty if there is none. To is the worktree. Without
	// one, Plan lists what any new worktree would get.
	From, To string
	// Copy and Link are globs, relative to From.
	Copy, Link []string
	// Latest, if set, is the latest modification time that a copy may have. It is for a
	// worktree whose tracked files were checked out some time ago.
	Latest time.Time
	// Progress, if set, is called after each copied file.
	Progress func(done int)
}

// Result has sorted paths, relative to the trees. What was there already is left out.
type Result struct {
	Copied, Linked []string
	Warnings       []string
}

// Plan says what Apply would do, and writes nothing. To need not exist.
func Plan(ctx context.Context, o Options) (Result, error) {
	return withPlan(ctx, o, func(p *plan) error {
		for _, e := range p.copies {
			if !e.mode.IsDir() {
				p.result.Copied = append(p.result.Copied, e.path)
			}
		}
		p.result.Linked = p.links
		return nil
	})
}

// Apply copies and links. Run again after any interruption, it does the rest.
func Apply(ctx context.Context, o Options) (Result, error) {
	return withPlan(ctx, o, func(p *plan) error {
		err := p.write(ctx, o)
		if err == nil || ctx.Err() != nil {
			return err
		}
		return fault.New(codeFailed, "Cannot copy files into %s: %w", o.To, err).
			WithHint("Check the free space and the permissions there, then run the command again")
	})
}

func withPlan(ctx context.Context, o Options, act func(*plan) error) (Result, error) {
	if err := cmp.Or(checkLimits("worktree.copy", o.Copy, true), checkLimits("worktree.link", o.Link, true)); err != nil {
		return Result{}, err
	}
	switch configured := len(o.Copy)+len(o.Link) > 0; {
	case o.From == "" && configured:
		return Result{Warnings: []string{"worktree.copy and worktree.link are skipped: there is no main checkout to take files from"}}, nil
	case o.From == "" || (!configured && !paths.Exists(filepath.Join(o.From, IncludeFile))):
		return Result{}, nil
	}
	from, err := openTree(o.From)
	if err != nil {
		return Result{}, fmt.Errorf("reading the main checkout: %w", err)
	}
	defer from.root.Close()
	p := &plan{from: from, seen: map[string]bool{}}
	if o.To != "" {
		if p.to, err = openTree(o.To); err == nil {
			defer p.to.root.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return Result{}, fmt.Errorf("reading the worktree: %w", err)
		}
	}
	if err = p.fill(ctx, o); err == nil {
		err = act(p)
	}
	return p.result, err
}
