package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hocon"
	"github.com/iterative-works/iw/internal/paths"
)

const maxSize = 1 << 20

// readText returns the decoded text of the file at path, if there is one.
func readText(path string) (text string, found bool, err error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		if paths.Exists(path) {
			return "", true, fault.New(codeInvalid, "%s is a link to a file that does not exist", path).WithHint("Repair the link, or remove it")
		}
		return "", false, nil
	}
	if err != nil {
		return "", true, unreadable(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", true, fault.New(codeInvalid, "%s is not a regular file", path).WithHint("Move it away, or put a text file in its place")
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return "", true, unreadable(err)
	}
	if len(data) > maxSize {
		return "", true, fault.New(codeInvalid, "%s is larger than 1 MB", path).WithHint("Keep only settings in it, and move long commands into scripts")
	}
	if text, err = hocon.Decode(data); err != nil {
		return "", true, fault.New(codeInvalid, "%s cannot be decoded: %w", path, err).WithHint("Save the file as UTF-8")
	}
	return text, true, nil
}

func unreadable(err error) error {
	return fault.New(codeInvalid, "Cannot read the configuration: %w", err).WithHint("Make the file readable, or move it away")
}

// inFile adds the file's name to an error that has a line number.
func inFile(path string, err error) error {
	if e, ok := errors.AsType[*hocon.Error](err); ok {
		return fault.New(codeInvalid, "%s:%d: %s", path, e.Line, e.Cause).WithHint("%s", e.Hint)
	}
	return err
}
