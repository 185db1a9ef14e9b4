package git

import (
	"context"
	"strings"
)

// Fork is where tip's own work begins: its merge base with base, or with forkPoint if
// that is set and later. The result is empty for unrelated histories.
func Fork(ctx context.Context, dir, tip, base, forkPoint string) (string, error) {
	return Combiner{Dir: dir, ForkPoint: forkPoint}.fork(ctx, base, tip)
}

func (c Combiner) fork(ctx context.Context, onto, tip string) (string, error) {
	args := []string{"merge-base", "--all", tip, onto}
	if c.ForkPoint != "" {
		args = append(args, c.ForkPoint)
	}
	out, err := textOrNone(ctx, c.command(args...))
	// Beside the fork point there may be a commit of onto that tip has merged since.
	var fork string
	for id := range strings.FieldsSeq(out) {
		if fork == "" || fork == c.ForkPoint {
			fork = id
		}
	}
	return fork, err
}

// own is the rev-list arguments that select the commits which tip adds to onto.
func (c Combiner) own(onto, tip string) []string {
	return append([]string{tip}, excluding(onto, c.ForkPoint)...)
}

func excluding(commits ...string) []string {
	var args []string
	for _, commit := range commits {
		if commit != "" {
			args = append(args, "^"+commit)
		}
	}
	return args
}

// LastEverHeld is the newest commit in tip's history that ref has ever pointed to, according to its reflog. It may
// be empty.
func (h History) LastEverHeld(ctx context.Context, ref, tip string) (string, error) {
	return textOrNone(ctx, h.repo.Command("merge-base", "--fork-point", ref, tip))
}
