package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// Trial is c with a scratch folder for the objects that it makes, so that it
// writes nothing to the repository. It signs nothing. The caller calls discard.
func (h History) Trial(c Combiner) (trial Combiner, discard func(), err error) {
	scratch, err := h.newScratchStore()
	if err != nil {
		return c, nil, err
	}
	c.Sign = false
	c.env = scratch.env
	return c, scratch.discard, nil
}

// scratchStore is a temporary folder. A git that has env reads the repository's
// objects, and writes new ones there.
type scratchStore struct {
	dir string
	env []string
}

func (h History) newScratchStore() (*scratchStore, error) {
	dir, err := os.MkdirTemp(tempRoot(), "iw-objects-")
	return &scratchStore{dir: dir, env: []string{
		"GIT_OBJECT_DIRECTORY=" + dir,
		// Quoted, since a colon in the path would make it a list.
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoteC(filepath.Join(h.repo.Common, "objects")),
	}}, err
}

func (s *scratchStore) discard() { _ = os.RemoveAll(s.dir) }

func quoteC(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

func (c Combiner) command(args ...string) run.Cmd {
	cmd := Command(c.Dir, args...)
	cmd.Env = run.With(cmd.Env, c.env...)
	return cmd
}

func (c Combiner) text(ctx context.Context, args ...string) (string, error) {
	return textOf(ctx, c.command(args...))
}

func (c Combiner) fields(ctx context.Context, args ...string) ([]string, error) {
	return fieldsOf(ctx, c.command(args...))
}

func (c Combiner) isAncestor(ctx context.Context, commit, head string) (bool, error) {
	return succeeds(ctx, c.command("merge-base", "--is-ancestor", commit, head))
}
