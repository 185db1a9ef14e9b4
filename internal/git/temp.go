package git

import (
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/paths"
)

// tempRoot is TMPDIR as a git in any folder can use it, or /tmp if that names no folder.
func tempRoot() string {
	if dir, err := filepath.Abs(os.TempDir()); err == nil && paths.IsDir(dir) {
		return dir
	}
	return "/tmp"
}

// unnamedFile holds input for git. From a pipe, git would act on half of it if iw were killed.
func unnamedFile(data []byte) (*os.File, error) {
	file, err := os.CreateTemp(tempRoot(), "iw-input-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	if _, err := file.WriteAt(data, 0); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
