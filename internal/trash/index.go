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
		state.size = info.Size()
		state.written = info.ModTime().UnixNano()
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			state.inode = stat.Ino
		}
	}
	return state
}

// plainIndex reports whether git status shows everything that matters in an index: no entry is flagged, in
// conflict or a submodule, and no extension names further entries or objects. A false answer only costs
// extra subprocesses, so anything unknown counts as not plain. The format is that of gitformat-index(5).
func plainIndex(path string, hashSize int) bool {
	data, err := os.ReadFile(path)
	return err == nil && plainIndexData(data, hashSize)
}

func plainIndexData(data []byte, hashSize int) bool {
	const header = 12
	if hashSize == 0 || len(data) < header+hashSize || string(data[:4]) != "DIRC" {
		return false
	}
	version := binary.BigEndian.Uint32(data[4:])
	count := binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return false
	}
	rest := data[header : len(data)-hashSize]
	for range count {
		size, plain := plainEntry(rest, version, hashSize)
		if !plain {
			return false
		}
		rest = rest[size:]
	}
	return plainExtensions(rest)
}

// plainEntry reads the index entry that data starts with.
func plainEntry(data []byte, version uint32, hashSize int) (size int, plain bool) {
	const (
		statSize   = 40
		modeAt     = 24
		gitlink    = 0o160000
		nameLength = 0x0fff // the flags above it: assume-valid, extended, and the stage
	)
	nameAt := statSize + hashSize + 2
	if len(data) <= nameAt || binary.BigEndian.Uint32(data[modeAt:]) == gitlink || binary.BigEndian.Uint16(data[nameAt-2:]) > nameLength {
		return 0, false
	}
	end := nameAt
	if version == 4 { // a number of variable width comes first, and no padding after
		for end < len(data)-1 && data[end] >= 0x80 {
			end++
		}
		end++
	}
	length := bytes.IndexByte(data[end:], 0)
	end += length + 1
	if version < 4 {
		end = (end + 7) &^ 7
	}
	return end, length >= 0 && end <= len(data)
}

// plainExtensions reports whether data holds only extensions that are mere caches.
func plainExtensions(data []byte) bool {
	for len(data) >= 8 {
		size := int(binary.BigEndian.Uint32(data[4:]))
		if size > len(data)-8 || !slices.Contains([]string{"TREE", "UNTR", "FSMN", "EOIE", "IEOT"}, string(data[:4])) {
			return false
		}
		data = data[8+size:]
	}
	return len(data) == 0
}
