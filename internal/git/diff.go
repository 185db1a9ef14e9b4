package git

import (
	"cmp"
	"context"
	"strings"
)

// Diff is about the first limit bytes of a patch to the tracked files, from
// where HEAD left the commit base, or from HEAD if base is empty. It uses
// plumbing, since git diff locks the index whatever it is told.
func (w Worktree) Diff(ctx context.Context, base string, limit int) (patch string, cut bool, err error) {
	if base != "" {
		base, _ = MergeBase(ctx, w.Dir, base, "HEAD")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &limited{room: limit, full: stop}
	cmd := Command(w.Dir, "-c", "core.quotePath=false", "diff-index", "--patch", "--find-renames", cmp.Or(base, "HEAD"), "--")
	cmd.Stdout = out
	if err := cmd.Run(ctx); err != nil && out.room >= 0 {
		return "", false, err
	}
	return out.text.String(), out.room < 0, nil
}

type limited struct {
	text strings.Builder
	room int
	full func()
}

func (l *limited) Write(data []byte) (int, error) {
	l.text.Write(data[:max(0, min(l.room, len(data)))])
	l.room -= len(data)
	if l.room < 0 {
		l.full()
	}
	return len(data), nil
}
