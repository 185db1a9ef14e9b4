package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrRedundant is a commit whose changes the other side has already.
var ErrRedundant = errors.New("a commit has nothing left to add")

// Transplant is a rebase of a series that has a Start.
type Transplant struct {
	Series Series
	Onto   string
	// Theirs are the deltas from the series' Start to Onto.
	Theirs    []Delta
	Committer string
}

// Committer is who makes commits in the combiner's folder, and the time now.
func (c Combiner) Committer(ctx context.Context) (string, error) {
	return c.text(ctx, "var", "GIT_COMMITTER_IDENT")
}

// CanTransplant reports whether Transplant makes commits as the user's settings ask.
func (c Combiner) CanTransplant() bool { return !c.Sign && c.Encoding == "" }

// Transplant is Rebase with far fewer gits: one copies all the commits up to the next
// that needs a merge. A *Conflict or ErrRedundant leaves the decision to Rebase.
func (c Combiner) Transplant(ctx context.Context, t Transplant) (string, error) {
	stream := &importStream{onto: t.Onto, committer: t.Committer}
	differing := slices.Clone(t.Theirs)
	for _, commit := range t.Series {
		if !Overlap(commit.deltas, differing) {
			stream.commit(commit)
			stream.change(commit.deltas)
			continue
		}
		head, tree, err := c.mergeNext(ctx, stream, commit)
		if err != nil {
			return "", err
		}
		stream = &importStream{onto: head, committer: t.Committer}
		stream.commit(commit)
		stream.setTree(tree)
		differing = append(differing, commit.deltas...)
	}
	return c.fastImport(ctx, stream)
}

// mergeNext ends the stream. It gives the last commit, and that one's tree with commit's changes.
func (c Combiner) mergeNext(ctx context.Context, stream *importStream, commit ownCommit) (head, tree string, err error) {
	if head, err = c.fastImport(ctx, stream); err != nil {
		return "", "", err
	}
	sibling, err := c.standIn(ctx, head, commit.parents...)
	if err != nil {
		return "", "", err
	}
	if tree, err = c.mergeTree(ctx, sibling, commit.id); err != nil {
		return "", "", err
	}
	before, err := c.treeOf(ctx, head)
	if err == nil && before == tree {
		err = ErrRedundant
	}
	return head, tree, err
}

// importRef is the ref that a stream has to name. The reset at its end keeps git from writing it.
const importRef = "refs/iw/transplant"

// importStream is input for git fast-import: commits on top of one that exists.
type importStream struct {
	onto, committer string
	commits         bytes.Buffer
}

// commit begins a copy that has its parent's files.
func (s *importStream) commit(of ownCommit) {
	fmt.Fprintf(&s.commits, "commit %s\nmark :1\nauthor %s\ncommitter %s\n", importRef, of.author, s.committer)
	fmt.Fprintf(&s.commits, "data %d\n%s\n", len(of.message), of.message)
}

// change deletes first, since a file may take the place of a folder.
func (s *importStream) change(deltas []Delta) {
	var written strings.Builder
	for _, d := range deltas {
		quoted := strings.ReplaceAll(quoteC(d.Path), "\n", `\n`)
		if d.New == (Blob{}) {
			fmt.Fprintf(&s.commits, "D %s\n", quoted)
		} else {
			fmt.Fprintf(&written, "M %s %s %s\n", d.New.Mode, d.New.ID, quoted)
		}
	}
	s.commits.WriteString(written.String())
}

func (s *importStream) setTree(tree string) { fmt.Fprintf(&s.commits, "M 040000 %s \"\"\n", tree) }

// fastImport gives the stream's last commit.
func (c Combiner) fastImport(ctx context.Context, s *importStream) (string, error) {
	if s.commits.Len() == 0 {
		return s.onto, nil
	}
	input, err := unnamedFile(fmt.Appendf(nil, "reset %s\nfrom %s\n%s\nget-mark :1\nreset %[1]s\n", importRef, s.onto, &s.commits))
	if err != nil {
		return "", err
	}
	defer input.Close()
	cmd := c.command("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--date-format=raw-permissive")
	cmd.Stdin = input
	return textOf(ctx, cmd)
}
