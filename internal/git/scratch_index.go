package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// scratchIndex is a worktree's index in a temporary folder.
type scratchIndex struct {
	worktree Worktree
	dir      string
	// env says where new objects go.
	env []string
}

// emptyIndex has no entries yet. The caller calls discard.
func (w Worktree) emptyIndex() (*scratchIndex, error) {
	dir, err := os.MkdirTemp(tempRoot(), "iw-index-")
	return &scratchIndex{worktree: w, dir: dir}, err
}

func (c Combiner) copyIndexOf(w Worktree) (*scratchIndex, error) {
	index, err := w.emptyIndex()
	if err != nil {
		return nil, err
	}
	index.env = c.env
	if err := index.copyReal(); err != nil {
		index.discard()
		return nil, err
	}
	return index, nil
}

func (i *scratchIndex) path() string { return filepath.Join(i.dir, "index") }

// copyReal copies the worktree's index. It keeps the modification time, from which git tells which files it must
// read again.
func (i *scratchIndex) copyReal() error {
	original := filepath.Join(i.worktree.Admin, "index")
	info, err := os.Stat(original)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	if err := os.WriteFile(i.path(), data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(i.path(), info.ModTime(), info.ModTime())
}

func (i *scratchIndex) discard() { _ = os.RemoveAll(i.dir) }

// command is git on the scratch index. It writes no shared index, and starts no file system monitor or hook.
func (i *scratchIndex) command(args ...string) run.Cmd {
	apart := WithoutHooks("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")
	cmd := i.worktree.Command(append(apart, args...)...)
	cmd.Env = run.With(run.With(cmd.Env, i.env...), "GIT_INDEX_FILE="+i.path())
	return cmd
}

// takeFiles stages what is on disk at the deltas' paths, tracked or not, and gives the
// tree. It fails with a *Conflict if an untracked file has the place of a folder, or the reverse.
func (i *scratchIndex) takeFiles(ctx context.Context, deltas []Delta) (string, error) {
	var files strings.Builder
	var obstacles []string
	for _, d := range deltas {
		occupant := i.worktree.occupant(d.Path)
		info, err := os.Lstat(filepath.Join(i.worktree.Dir, d.Path))
		switch {
		case d.Old.Mode == submoduleMode || (d.New.Mode == submoduleMode && (err != nil || info.IsDir())):
		case d.Old == (Blob{}) && occupant != "" && (occupant != d.Path || (err == nil && info.IsDir())):
			obstacles = append(obstacles, occupant)
		default:
			files.WriteString(d.Path + "\x00")
		}
	}
	if len(obstacles) > 0 {
		untracked, err := fieldsOf(ctx, i.command(append([]string{"--literal-pathspecs", "ls-files", "-z", "--others", "--"}, obstacles...)...))
		if err != nil {
			return "", err
		}
		if len(untracked) > 0 {
			return "", &Conflict{untracked}
		}
	}
	stage := i.command("update-index", "--add", "--remove", "--replace", "--ignore-skip-worktree-entries", "-z", "--stdin")
	stage.Stdin = strings.NewReader(files.String())
	if err := stage.Run(ctx); err != nil {
		return "", err
	}
	return textOf(ctx, i.command("write-tree"))
}
