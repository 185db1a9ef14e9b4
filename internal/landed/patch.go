package landed

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"

	"github.com/iterative-works/iw/internal/run"
)

// maxPatchBytes bounds the patch text that one search reads.
const maxPatchBytes = 128 << 20

var errTooLarge = errors.New("too much to compare")

// edit identifies one change to one file: a hunk with its place in the old
// text, a change of mode, or new binary content. Unlike git's patch id it heeds
// white space and position.
type edit [sha256.Size]byte

// eachPatch runs diff-tree, and hands visit the edits of each commit in turn
// until it returns false.
func eachPatch(ctx context.Context, cmd run.Cmd, visit func(n int, edits map[edit]bool) bool) error {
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

func readPatches(r io.Reader, visit func(n int, edits map[edit]bool) bool) error {
	text := bufio.NewReaderSize(io.LimitReader(r, maxPatchBytes), 64<<10)
	var p *patch
	var n, read int
	for {
		line, err := text.ReadBytes('\n')
		read += len(line)
		if read >= maxPatchBytes {
			return errTooLarge
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err == nil && !isCommitID(line) {
			if p != nil {
				p.read(line)
			}
			continue
		}
		if p != nil {
			p.endHunk()
			if !visit(n, p.edits) {
				return nil
			}
			n++
		}
		if err != nil {
			return nil
		}
		p = &patch{edits: map[edit]bool{}}
	}
}

// isCommitID cannot mistake a file's text, whose lines all start with + or -.
func isCommitID(line []byte) bool {
	return len(line) > 40 && string(bytes.TrimLeft(line, "0123456789abcdef")) == "\n"
}

// patch gathers one commit's edits, a line at a time.
type patch struct {
	edits       map[edit]bool
	file, blobs []byte
	hunk        hash.Hash
}

func (p *patch) read(line []byte) {
	starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	switch {
	case starts("diff --git "):
		p.endHunk()
		p.file = line
	case starts("@@ "):
		// Only the old side's position counts: the new one shifts with other edits.
		place, _, _ := bytes.Cut(line, []byte(" +"))
		p.beginHunk(append(place, '\n'))
	case starts("index "):
		p.blobs, _, _ = bytes.Cut(bytes.TrimSpace(line[len("index "):]), []byte(" "))
	case starts("Binary files "):
		p.beginHunk(p.blobs)
		p.endHunk()
	case starts("new mode "), starts("new file mode "), starts("deleted file mode "):
		p.beginHunk(line)
		p.endHunk()
	case p.hunk != nil:
		p.hunk.Write(line)
	}
}

func (p *patch) beginHunk(header []byte) {
	p.endHunk()
	p.hunk = sha256.New()
	p.hunk.Write(p.file)
	p.hunk.Write(header)
}

func (p *patch) endHunk() {
	if p.hunk != nil {
		p.edits[edit(p.hunk.Sum(nil))] = true
		p.hunk = nil
	}
}
