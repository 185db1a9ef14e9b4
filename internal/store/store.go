// Package store keeps iw's own files: private to the user, written atomically,
// and carrying a version that older releases refuse rather than overwrite.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
)

// Failures of reading a stored file.
const (
	CodeNewer   fault.Code = "state_newer"
	CodeDamaged fault.Code = "state_damaged"
)

// File is a JSON object at Path: the fields of T, a struct, and "version".
type File[T any] struct {
	Path    string
	Version int
}

// Read returns the stored value. An absent file is the zero T and false.
func (f File[T]) Read() (value T, found bool, err error) {
	data, err := paths.Read(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	var head struct {
		Version int `json:"version"`
	}
	err = json.Unmarshal(data, &head)
	if err == nil && head.Version > f.Version {
		return value, false, fault.New(CodeNewer, "%s has format version %d, and this iw reads up to %d", f.Path, head.Version, f.Version).
			WithHint("Upgrade iw; the file was left as it is")
	}
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return value, false, fault.New(CodeDamaged, "%s is damaged: %w", f.Path, err).
			WithHint("Repair the file, or move it away so that iw starts a new one")
	}
	return value, true, nil
}

// Write replaces the file, unless a newer iw wrote it.
func (f File[T]) Write(value T) error {
	if _, _, err := f.Read(); fault.Is(err, CodeNewer) {
		return err
	}
	fields, err := json.Marshal(value)
	if err != nil {
		return err
	}
	data := fmt.Appendf(nil, `{"version":%d`, f.Version)
	if len(fields) > len("{}") {
		data = append(data, ',')
	}
	return WriteAtomic(f.Path, append(append(data, fields[1:]...), '\n'), 0o600)
}

// Remove deletes the file, if there is one.
func (f File[T]) Remove() error {
	if err := os.Remove(f.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WriteAtomic replaces path so that a reader, or a rerun after a kill, sees the
// old bytes or the new ones. It makes the folder if needed.
func WriteAtomic(path string, data []byte, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(dir, ".tmp-*")
	if err != nil {
		return err
	}
	_, err = tmp.Write(data)
	err = errors.Join(err, tmp.Chmod(mode), tmp.Close())
	if err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}
