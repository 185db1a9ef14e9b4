package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// gatekeeper is a tool that loads a folder's files only once the user trusts them.
type gatekeeper struct {
	// refusal is how the tool itself says that it lacks trust, and cure is its command that grants trust.
	refusal, cure string
	// files are those that the trust covers, relative to dir. There are none if the
	// tool is not installed.
	files   func(dir string) []string
	verdict func(ctx context.Context, dir string) verdict
	trust   func(ctx context.Context, dir string) error
}

// verdict is what the user has told a gatekeeper about a folder.
type verdict int

const (
	undecided verdict = iota
	trusted
	denied
)

func gatekeepers() []gatekeeper { return []gatekeeper{direnvGate(), miseGate()} }

// inherit has the tool trust dir if it trusts the same bytes in the main checkout.
// The error says why it did not.
func (g gatekeeper) inherit(ctx context.Context, main, dir string, mayInherit bool) error {
	files := g.files(dir)
	if len(files) == 0 {
		return nil
	}
	switch said := g.verdict(ctx, dir); {
	case said == trusted:
		return nil
	case said == denied:
		return errors.New("you have refused it")
	case !mayInherit:
		return errors.New("iw passes trust on only to a new worktree")
	case main == "" || len(g.files(main)) == 0 || g.verdict(ctx, main) != trusted:
		return errors.New("neither is one in the main checkout")
	}
	for _, name := range files {
		here, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if known, err := os.ReadFile(filepath.Join(main, name)); err != nil || !bytes.Equal(known, here) {
			return errors.New("it differs from the main checkout's")
		}
	}
	return g.trust(ctx, dir)
}

// trustRecord exists for a worktree that had files for a gatekeeper when it was launched.
type trustRecord struct {
	// Due is set until the first launch that may run the project's code.
	Due bool `json:"due"`
}

func (s StateDir) trustFile() store.File[trustRecord] {
	return store.File[trustRecord]{Path: s.path("trust.json"), Version: formatVersion}
}

func needsTrust(dir string) bool {
	for _, g := range gatekeepers() {
		if len(g.files(dir)) > 0 {
			return true
		}
	}
	return false
}

// ExpectTrust notes that the worktree at dir is new to iw, so that the next InheritTrust passes trust on. It does
// nothing if InheritTrust has already run for the worktree.
func (s StateDir) ExpectTrust(dir string) error {
	if !needsTrust(dir) {
		return nil
	}
	if _, found, err := s.trustFile().Read(); found || err != nil {
		return err
	}
	return s.trustFile().Write(trustRecord{Due: true})
}

// InheritTrust has direnv and mise trust the files in dir that they trust in the main
// checkout, and gives a warning for each tool that is left without trust.
//
// It does so once after ExpectTrust, and later only warns. Trust that the user has
// withdrawn looks like trust that was never given, to mise and to direnv before 2.33.
func (s StateDir) InheritTrust(ctx context.Context, main, dir string) (warnings []string, err error) {
	if !needsTrust(dir) {
		return nil, nil
	}
	record, _, err := s.trustFile().Read()
	if err != nil {
		return nil, err
	}
	for _, g := range gatekeepers() {
		if err := g.inherit(ctx, main, dir, record.Due); err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: %s. Read it, then run: %s %s", g.refusal, err, g.cure, run.Quote(dir)))
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return warnings, s.trustFile().Write(trustRecord{})
}
