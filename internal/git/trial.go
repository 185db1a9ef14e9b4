package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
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

// Foresee lists the files in which tip's own work conflicts with onto. Cut is as in
// Combiner. It writes nothing, and fails where a partial clone would have to fetch.
func (h History) Foresee(ctx context.Context, onto, tip, cut string) ([]string, error) {
	trial, discard, err := h.Trial(Combiner{Dir: h.repo.Root(), Cut: cut})
	if err != nil {
		return nil, err
	}
	defer discard()
	trial.env = append(trial.env, "GIT_NO_LAZY_FETCH=1")
	_, err = trial.withOwnWork(ctx, onto, tip)
	if conflict, ok := errors.AsType[*Conflict](err); ok {
		return conflict.Files, nil
	}
	return nil, err
}
