package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Series is the commits that a branch adds to another, oldest first.
type Series []ownCommit

type ownCommit struct {
	id      string
	parents []string
	// author is "NAME <EMAIL> SECONDS ZONE".
	author, message string
	deltas          []Delta
}

// Series reads the commits that tip adds to onto, with one git.
func (c Combiner) Series(ctx context.Context, onto, tip string) (Series, error) {
	args := []string{"--reverse", "--topo-order", "--root", "--no-diff-merges", "--date=raw", "--format=%H %P%x00%an <%ae> %ad%x00%B"}
	out, err := c.command(c.log(slices.Concat(args, rawFormat, c.own(onto, tip), []string{"--"})...)...).Output(ctx)
	var series Series
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3 && err == nil; {
		ids := strings.Fields(fields[0])
		commit := ownCommit{id: ids[0], parents: ids[1:], author: fields[1], message: fields[2]}
		commit.deltas, fields = cutDeltas(fields[3:])
		series = append(series, commit)
	}
	return series, err
}

// Start is the commit on which the series stands. It is empty unless each commit has one parent.
func (s Series) Start() string {
	if len(s) == 0 || slices.ContainsFunc(s, func(commit ownCommit) bool { return len(commit.parents) != 1 }) {
		return ""
	}
	return s[0].parents[0]
}

// Deltas are those of all the commits.
func (s Series) Deltas() []Delta {
	var all []Delta
	for _, commit := range s {
		all = append(all, commit.deltas...)
	}
	return all
}

// Committer is who makes commits in the combiner's folder, and the time now.
func (c Combiner) Committer(ctx context.Context) (string, error) {
	return c.text(ctx, "var", "GIT_COMMITTER_IDENT")
}

// CanTransplant reports whether Transplant makes commits as the user's settings ask.
func (c Combiner) CanTransplant() bool { return !c.Sign && c.Encoding == "" }

// Transplant is Rebase for a series that does not Overlap what has changed between
// its Start and onto. No file needs merging then, so one git copies all the commits.
func (c Combiner) Transplant(ctx context.Context, series Series, onto, committer string) (string, error) {
	// The stream must name a ref. The reset at its end keeps git from writing it.
	const ref = "refs/iw/transplant"
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "reset %s\nfrom %s\n", ref, onto)
	for _, commit := range series {
		fmt.Fprintf(&stream, "commit %s\nmark :1\nauthor %s\ncommitter %s\n", ref, commit.author, committer)
		fmt.Fprintf(&stream, "data %d\n%s\n", len(commit.message), commit.message)
		// Deletions come first, since a file may take the place of a folder.
		var files strings.Builder
		for _, d := range commit.deltas {
			quoted := strings.ReplaceAll(quoteC(d.Path), "\n", `\n`)
			if d.New == (Blob{}) {
				fmt.Fprintf(&stream, "D %s\n", quoted)
			} else {
				fmt.Fprintf(&files, "M %s %s %s\n", d.New.Mode, d.New.ID, quoted)
			}
		}
		fmt.Fprintf(&stream, "%s\n", &files)
	}
	fmt.Fprintf(&stream, "get-mark :1\nreset %s\n", ref)
	cmd := c.command("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--date-format=raw-permissive")
	input, err := unnamedFile(stream.Bytes())
	if err != nil {
		return "", err
	}
	defer input.Close()
	cmd.Stdin = input
	return textOf(ctx, cmd)
}

// VariesByWorktree reports whether a setting may have another value in another worktree.
func (c Config) VariesByWorktree() bool {
	for key := range c {
		if strings.HasPrefix(key, "includeif.onbranch:") {
			return true
		}
	}
	return c.Bool("extensions.worktreeconfig")
}
