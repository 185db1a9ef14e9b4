package git

import (
	"context"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

const alternatesVar = "GIT_ALTERNATE_OBJECT_DIRECTORIES"

// Trial is a temporary folder for new objects, so that a dry run writes nothing to the repository.
type Trial struct {
	dir string
	// env has git read the repository's objects, and write new ones to dir.
	env []string
}

// NewTrial makes the folder. The caller calls Discard.
func (r *Repo) NewTrial() (*Trial, error) {
	dir, err := os.MkdirTemp(tempRoot(), "iw-objects-")
	return &Trial{dir: dir, env: []string{
		"GIT_OBJECT_DIRECTORY=" + dir,
		// Quoted, since a colon in the path would make it a list.
		alternatesVar + "=" + QuotePath(filepath.Join(r.Common, "objects")),
	}}, err
}

// Discard deletes the objects. A nil Trial has none.
func (t *Trial) Discard() {
	if t != nil {
		_ = os.RemoveAll(t.dir)
	}
}

// In returns c so that it writes its objects to the trial, and signs nothing. For a nil trial it returns c
// unchanged.
func (c Combiner) In(t *Trial) Combiner {
	if t != nil {
		c.Sign = false
		c.env = t.env
	}
	return c
}

// Trial returns c In a new trial. The caller calls discard.
func (h History) Trial(c Combiner) (trial Combiner, discard func(), err error) {
	t, err := h.repo.NewTrial()
	return c.In(t), t.Discard, err
}

// Reading lets a trial see the objects of a backup, which it may not restore.
func (c Combiner) Reading(b Backup) Combiner {
	if c.isTrial() && paths.IsDir(b.dir) {
		c.env = run.With(c.env, alternatesVar+"="+run.Getenv(c.env, alternatesVar)+":"+QuotePath(b.dir))
	}
	return c
}

func (c Combiner) isTrial() bool { return run.Getenv(c.env, "GIT_OBJECT_DIRECTORY") != "" }

// Foresee lists the files in which tip's own work conflicts with onto. ForkPoint is as in
// Combiner. It is a quick forecast that checks nothing out, writes nothing, and fails
// with git before 2.38 or where a partial clone would have to fetch.
func (h History) Foresee(ctx context.Context, onto, tip, forkPoint string) ([]string, error) {
	trial, discard, err := h.Trial(Combiner{Dir: h.repo.Root(), ForkPoint: forkPoint})
	if err != nil {
		return nil, err
	}
	defer discard()
	trial.env = append(trial.env, "GIT_NO_LAZY_FETCH=1", "GIT_ATTR_SOURCE="+onto)
	ours, err := trial.forked(ctx, onto, tip)
	if err != nil {
		return nil, err
	}
	out, err := trial.fields(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, tip)
	if run.ExitCode(err) == 1 && len(out) > 0 {
		return out[1:], nil
	}
	return nil, err
}
