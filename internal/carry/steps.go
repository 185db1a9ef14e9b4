package carry

import (
	"context"
	"errors"
	"fmt"

	"github.com/iterative-works/iw/internal/git"
)

// Copy gives the target the files and their entries in the index. It leaves the source as it is.
func (m *Move) Copy(ctx context.Context) error {
	var copied []git.Edit
	// Deletions come first, since a folder may take a file's place, or the reverse.
	for _, onDisk := range []bool{false, true} {
		for _, edit := range m.files {
			if edit.OnDisk != onDisk {
				continue
			}
			if !m.accepts(edit) {
				m.Left = append(m.Left, edit.Path)
				continue
			}
			if err := errors.Join(ctx.Err(), m.copyFile(edit)); err != nil {
				return fmt.Errorf("cannot carry %s: %w", edit.Path, err)
			}
			copied = append(copied, edit)
		}
	}
	m.files = copied
	return m.copyIndex(ctx)
}

// accepts reports whether the target can take the edit without losing anything.
func (m *Move) accepts(edit git.Edit) bool {
	theirs, edited := m.theirs[edit.Path]
	if edit.Staged() && theirs.Staged() && theirs.Index != edit.Index {
		return false
	}
	if !edit.OnDisk || sameFile(m.from, m.to, edit.Path) {
		return true
	}
	// What git neither tracks nor lists is an ignored file.
	return !edited && (edit.Head != git.Blob{} || m.to.vacant(edit.Path))
}

func (m *Move) copyFile(edit git.Edit) error {
	_, edited := m.theirs[edit.Path]
	switch {
	case edit.OnDisk && sameFile(m.from, m.to, edit.Path):
		return nil
	case edit.OnDisk:
		return m.to.copyFrom(m.from, edit.Path)
	case edited || edit.Head == git.Blob{}: // as after a killed Release, which moved the file away
		return nil
	}
	return m.to.remove(edit.Path)
}

func (m *Move) copyIndex(ctx context.Context) error {
	entries := map[string]git.Blob{}
	var intended []string
	for _, edit := range m.files {
		switch {
		case edit.IntentToAdd:
			intended = append(intended, edit.Path)
		case edit.Staged():
			entries[edit.Path] = edit.Index
		}
	}
	if err := m.to.SetIndex(ctx, entries); err != nil {
		return err
	}
	return m.to.IntendToAdd(ctx, intended)
}

// Release puts the source back to its HEAD, after Copy, and gives the paths that
// went. One that has changed since Copy stays.
func (m *Move) Release(ctx context.Context) (carried []string, err error) {
	files, err := m.stillAsCopied(ctx)
	if err != nil {
		return nil, err
	}
	atHead := map[string]git.Blob{}
	for _, edit := range files {
		if edit.Staged() {
			atHead[edit.Path] = edit.Head
		}
	}
	if err := m.from.SetIndex(ctx, atHead); err != nil {
		return nil, err
	}
	for _, edit := range files {
		if edit.OnDisk && !sameFile(m.from, m.to, edit.Path) {
			m.Left = append(m.Left, edit.Path)
			continue
		}
		if edit.OnDisk {
			if err := m.from.handOver(m.to, edit.Path); err != nil {
				return carried, err
			}
		}
		carried = append(carried, edit.Path)
	}
	var missing []string
	for _, edit := range files {
		if edit.Head != (git.Blob{}) && m.from.vacant(edit.Path) {
			missing = append(missing, edit.Path)
		}
	}
	return carried, m.from.RestoreMissing(ctx, missing)
}

// stillAsCopied leaves out what somebody has staged, deleted or committed in the source meanwhile.
func (m *Move) stillAsCopied(ctx context.Context) ([]git.Edit, error) {
	edits, err := m.from.Worktree.Uncommitted(ctx)
	now := map[git.Edit]bool{}
	for _, edit := range edits {
		now[edit] = true
	}
	var same []git.Edit
	for _, edit := range m.files {
		if now[edit] {
			same = append(same, edit)
		} else {
			m.Left = append(m.Left, edit.Path)
		}
	}
	return same, err
}
