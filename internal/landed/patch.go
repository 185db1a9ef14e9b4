package landed

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"hash/fnv"
	"io"
	"slices"

	"github.com/iterative-works/iw/internal/run"
)

// maxPatchBytes bounds the patch text that one search reads.
const maxPatchBytes = 128 << 20

var errTooLarge = errors.New("too much to compare")

// edit identifies one change to one file: a hunk with its place in the old
// text, a change of mode, or new binary content. Unlike git's patch id it heeds
// white space and position.
type edit [sha256.Size]byte

// line identifies a line of one file, wherever it stands. A file's mode, and the
// content of a binary file, each count as a line.
type line uint64

var patchFormat = []string{"--patch", "--unified=0", "--full-index"}

// eachPatch runs diff-tree, and hands visit the patch of each commit in turn
// until it returns false.
func eachPatch(ctx context.Context, cmd run.Cmd, visit func(*patch) bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out, in := io.Pipe()
	cmd.Stdout = in
	done := make(chan struct{})
	go func() {
		defer close(done)
		in.CloseWithError(cmd.Run(ctx))
	}()
	err := readPatches(out, visit)
	stop()
	_ = out.Close()
	<-done
	return err
}

func readPatches(r io.Reader, visit func(*patch) bool) error {
	input := bufio.NewReaderSize(io.LimitReader(r, maxPatchBytes), 64<<10)
	var p *patch
	var read int
	for {
		text, err := input.ReadBytes('\n')
		read += len(text)
		if read >= maxPatchBytes {
			return errTooLarge
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err == nil && !isCommitID(text) {
			if p != nil {
				p.read(text)
			}
			continue
		}
		if p != nil {
			p.endHunk()
			if !visit(p) {
				return nil
			}
		}
		if err != nil {
			return nil
		}
		p = &patch{edits: map[edit][]line{}, added: map[line]bool{}, removed: map[line]bool{}}
	}
}

// isCommitID cannot mistake a file's text, whose lines all start with + or -.
func isCommitID(text []byte) bool {
	return len(text) > 40 && string(bytes.TrimLeft(text, "0123456789abcdef")) == "\n"
}

// patch gathers one commit's edits, a line at a time.
type patch struct {
	// edits has the lines that each edit adds or removes.
	edits          map[edit][]line
	added, removed map[line]bool

	// These describe the file and the hunk that are being read.
	file, blobs []byte
	hunk        hash.Hash
	hunkLines   []line
}

// hasWithdrawnEdit reports whether p has an edit beyond those wanted that is made of withdrawn lines alone.
func (p *patch) hasWithdrawnEdit(wanted *patch, withdrawn map[line]bool) bool {
	for e, lines := range p.edits {
		_, isWanted := wanted.edits[e]
		if !isWanted && !slices.ContainsFunc(lines, func(l line) bool { return !withdrawn[l] }) {
			return true
		}
	}
	return false
}

func (p *patch) read(text []byte) {
	starts := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	mode := func() []byte { return text[bytes.LastIndex(text, []byte("mode ")):] }
	switch {
	case starts("diff --git "):
		p.endHunk()
		p.file = text
	case starts("@@ "):
		// Only the old side's position counts: the new one shifts with other edits.
		place, _, _ := bytes.Cut(text, []byte(" +"))
		p.beginHunk(append(place, '\n'))
	case starts("index "):
		p.blobs, _, _ = bytes.Cut(bytes.TrimSpace(text[len("index "):]), []byte(" "))
	case starts("Binary files "):
		before, after, _ := bytes.Cut(p.blobs, []byte(".."))
		p.beginHunk(p.blobs)
		p.note(p.removed, before)
		p.note(p.added, after)
		p.endHunk()
	case starts("old mode "):
		p.note(p.removed, mode())
	case starts("new mode "), starts("new file mode "):
		p.beginHunk(text)
		p.note(p.added, mode())
		p.endHunk()
	case starts("deleted file mode "):
		p.beginHunk(text)
		p.note(p.removed, mode())
		p.endHunk()
	case p.hunk == nil:
	case starts("+"):
		p.hunk.Write(text)
		p.note(p.added, text[1:])
	case starts("-"):
		p.hunk.Write(text)
		p.note(p.removed, text[1:])
	default: // no newline at the end of the file
		p.hunk.Write(text)
	}
}

// note puts a line of the current file among the added or the removed ones.
func (p *patch) note(side map[line]bool, text []byte) {
	sum := fnv.New64a()
	sum.Write(p.file)
	sum.Write(text)
	id := line(sum.Sum64())
	side[id] = true
	p.hunkLines = append(p.hunkLines, id)
}

func (p *patch) beginHunk(header []byte) {
	p.endHunk()
	p.hunk = sha256.New()
	p.hunk.Write(p.file)
	p.hunk.Write(header)
}

func (p *patch) endHunk() {
	if p.hunk != nil {
		p.edits[edit(p.hunk.Sum(nil))] = p.hunkLines
	}
	p.hunk = nil
	p.hunkLines = nil
}
