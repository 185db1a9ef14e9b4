package paths

import (
	"os"
	"path/filepath"
)

// respell corrects the letter case of an existing path on a file system that ignores case. nameOf asks the
// system for a folder's true path. A file's own name is not corrected, because the system may answer with
// any of its hard links.
func respell(path string, nameOf func(dir string) (string, error)) string {
	if !IsDir(path) {
		return filepath.Join(respellDir(filepath.Dir(path), nameOf), filepath.Base(path))
	}
	return respellDir(path, nameOf)
}

func respellDir(dir string, nameOf func(string) (string, error)) string {
	name, err := nameOf(dir)
	if err != nil || name == dir {
		return dir
	}
	asked, errAsked := os.Stat(dir)
	named, errNamed := os.Stat(name)
	if errAsked != nil || errNamed != nil || !os.SameFile(asked, named) {
		return dir
	}
	return name
}
