package git

import (
	"context"
	"slices"
	"strings"
)

// Series is the commits that a branch adds to another, oldest first.
type Series []ownCommit

type ownCommit struct {
	id      string
	parents []string
	// authorTime and subject tell which commit a rebase has made of this one.
	authorTime, subject string
	deltas              []Delta
}

// Series reads the commits that tip adds to onto, with one git.
func (c Combiner) Series(ctx context.Context, onto, tip string) (Series, error) {
	args := []string{"--reverse", "--topo-order", "--root", "--no-diff-merges", "--format=%H %P%x00%at%x00%s"}
	out, err := c.command(c.log(slices.Concat(args, rawFormat, c.own(onto, tip), []string{"--"})...)...).Output(ctx)
	var series Series
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3 && err == nil; {
		ids := strings.Fields(fields[0])
		commit := ownCommit{id: ids[0], parents: ids[1:], authorTime: fields[1], subject: fields[2]}
		commit.deltas, fields = cutDeltas(fields[3:])
		series = append(series, commit)
	}
	return series, err
}

// Start is the parent of the first commit. It is empty unless every commit has exactly one parent.
func (s Series) Start() string {
	if len(s) == 0 || slices.ContainsFunc(s, func(commit ownCommit) bool { return len(commit.parents) != 1 }) {
		return ""
	}
	return s[0].parents[0]
}

// Deltas lists the deltas of all the commits.
func (s Series) Deltas() []Delta {
	var all []Delta
	for _, commit := range s {
		all = append(all, commit.deltas...)
	}
	return all
}

// MayBeIn is false if the series has changed a file that none of the other's commits touches.
func (s Series) MayBeIn(other Series) bool {
	net := map[string]Delta{}
	for _, d := range s.Deltas() {
		if first, seen := net[d.Path]; seen {
			d.Old = first.Old
		}
		net[d.Path] = d
	}
	for _, d := range other.Deltas() {
		delete(net, d.Path)
	}
	for _, d := range net {
		if d.Old != d.New {
			return false
		}
	}
	return true
}
