package transcript

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/paths"
)

// Globs is Files in this process's environment, for a worktree with this folder of state.
func (r Rules) Globs(state string) []string {
	quote := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace
	var globs []string
	for _, pattern := range r.Files {
		globs = append(globs, paths.Expand(pattern, func(name string) string {
			if name == "state" {
				return quote(state)
			}
			return quote(os.Getenv(name))
		}))
	}
	return globs
}

// File is a transcript.
type File struct {
	Path, Session string
	// Child is set for a sub-agent's.
	Child    bool
	Modified time.Time

	folder string
}

// Search is a look for the transcripts of one run of an agent.
type Search struct {
	Globs []string
	// Dir is the worktree, and Since the start of the run.
	Dir   string
	Since time.Time
	// Known is a path that counts whatever its age.
	Known string
	// Everywhere also looks in folders that have gained no file since then, as it
	// takes to find an old conversation that the user has resumed.
	Everywhere bool
}

// Finder remembers what it has read, so that a look at files that have not changed
// costs a stat each. The zero value is ready. It is not for concurrent use.
type Finder struct {
	heads map[string]File
	turns map[File]Turn
}

// Find gives the transcripts that have been written during the run, the latest first.
func (f *Finder) Find(r Rules, s Search) []File {
	since := s.Since.Add(-20 * time.Millisecond) // the clock of file times lags by a tick
	candidates := []string{s.Known}
	for _, glob := range s.Globs {
		folders, _ := filepath.Glob(filepath.Dir(glob))
		for _, folder := range folders {
			if s.Everywhere || modified(folder).After(since) {
				candidates = append(candidates, filesIn(folder, filepath.Base(glob))...)
			}
		}
	}
	slices.Sort(candidates)
	var files []File
	for _, path := range slices.Compact(candidates) {
		at := modified(path)
		if at.IsZero() || (path != s.Known && at.Before(since)) {
			continue
		}
		if file := f.head(r, path); path == s.Known || file.belongsTo(s.Dir) {
			file.Modified = at
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b File) int { return b.Modified.Compare(a.Modified) })
	return files
}

// LastTurn is that of Rules, for a file that Find gave.
func (f *Finder) LastTurn(r Rules, file File) Turn {
	const mostRemembered = 64
	turn, known := f.turns[file]
	if known {
		return turn
	}
	if f.turns == nil || len(f.turns) > mostRemembered {
		f.turns = map[File]Turn{}
	}
	turn = r.LastTurn(file.Path)
	// A second write within one tick of the clock would not show in the file's time.
	if time.Since(file.Modified) > 50*time.Millisecond {
		f.turns[file] = turn
	}
	return turn
}

func (f *Finder) head(r Rules, path string) File {
	const headLines = 30
	if file, known := f.heads[path]; known {
		return file
	}
	source, err := open(path)
	if err != nil {
		return File{Path: path}
	}
	defer source.Close()
	file := File{Path: path}
	lines := bufio.NewReader(source)
	for n := 0; n < headLines && file.folder == ""; n++ {
		text, err := lines.ReadBytes('\n')
		if err != nil {
			return File{Path: path} // the rest may be still to come
		}
		entry := newLine(text)
		file = File{Path: path, folder: entry.get(r.Folder).Str, Session: entry.get(r.Session).Str, Child: entry.get(r.Child).Exists()}
	}
	if f.heads == nil {
		f.heads = map[string]File{}
	}
	f.heads[path] = file
	return file
}

func (f File) belongsTo(dir string) bool {
	if filepath.IsAbs(f.folder) {
		return paths.Within(dir, paths.Real(f.folder))
	}
	return f.folder == fmt.Sprintf("%x", sha256.Sum256([]byte(dir)))
}

func filesIn(folder, pattern string) []string {
	entries, _ := os.ReadDir(folder)
	var files []string
	for _, entry := range entries {
		if fits, _ := filepath.Match(pattern, entry.Name()); fits {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}

// open refuses all but a regular file, and never waits, as opening a FIFO would.
func open(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fs.ErrInvalid, file.Close())
	}
	return file, nil
}

// modified is zero for a file that is not there.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
