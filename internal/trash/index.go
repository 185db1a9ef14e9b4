package trash

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// indexState changes whenever HEAD moves or git writes the index, which it does
// by renaming a new file over the old.
type indexState struct {
	head          string
	inode         uint64
	size, written int64
}

func stateOf(admin, head string) indexState {
	state := indexState{head: head}
	if info, err := os.Stat(filepath.Join(admin, "index")); err == nil {
		state.size, state.written = info.Size(), info.ModTime().UnixNano()
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			state.inode = stat.Ino
		}
	}
	return state
}

// plainIndex reports whether git status tells all there is to know about an
// index: no entry is flagged, in conflict or a submodule, and no extension names
// further entries or objects. It only saves subprocesses, so whatever it does not
// understand is not plain. The format is that of gitformat-index(5).
func plainIndex(path string, hashSize int) bool {
	data, err := os.ReadFile(path)
	return err == nil && plainIndexData(data, hashSize)
}

func plainIndexData(data []byte, hashSize int) bool {
	const (
		header     = 12
		statSize   = 40
		modeAt     = 24
		gitlink    = 0o160000
		nameLength = 0x0fff // the flags above it: assume-valid, extended, and the stage
	)
	if hashSize == 0 || len(data) < header+hashSize || string(data[:4]) != "DIRC" {
		return false
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return false
	}
	rest, nameAt := data[header:len(data)-hashSize], statSize+hashSize+2
	for range count {
		if len(rest) <= nameAt || binary.BigEndian.Uint32(rest[modeAt:]) == gitlink || binary.BigEndian.Uint16(rest[nameAt-2:]) > nameLength {
			return false
		}
		end := nameAt
		if version == 4 { // a number of variable width comes first, and no padding after
			for end < len(rest)-1 && rest[end] >= 0x80 {
				end++
			}
			end++
		}
		length := bytes.IndexByte(rest[end:], 0)
		if end += length + 1; version < 4 {
			end = (end + 7) &^ 7
		}
		if length < 0 || end > len(rest) {
			return false
		}
		rest = rest[end:]
	}
	for len(rest) >= 8 {
		size := int(binary.BigEndian.Uint32(rest[4:]))
		if size > len(rest)-8 || !slices.Contains([]string{"TREE", "UNTR", "FSMN", "EOIE", "IEOT"}, string(rest[:4])) {
			return false
		}
		rest = rest[8+size:]
	}
	return len(rest) == 0
}
