package spare

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// inventory lists all that is in or below the paths that hooks.warm made. Its digest
// changes when one of these is added, deleted or written.
func (s Spare) inventory() (names []string, digest string, err error) {
	if len(s.Made) == 0 {
		return nil, "", nil
	}
	hash := sha256.New()
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path, s.Dir+"/")
		names = append(names, name)
		fmt.Fprintf(hash, "%s\x00%d", name, info.Mode())
		if !entry.IsDir() {
			fmt.Fprintf(hash, " %d %d", info.Size(), info.ModTime().UnixNano())
		}
		fmt.Fprintln(hash)
		return nil
	}
	for _, made := range s.Made {
		if err := filepath.WalkDir(filepath.Join(s.Dir, made), visit); err != nil {
			return nil, "", err
		}
	}
	return names, fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// intact reports whether what hooks.warm made is still as it left it.
func (s Spare) intact() bool {
	_, digest, err := s.inventory()
	return err == nil && digest == s.MadeDigest
}
