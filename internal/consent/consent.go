// Package consent remembers which of a repository's settings the user has agreed to run.
package consent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/store"
)

// record maps a repository's common git folder to the digest of what was agreed.
type record struct {
	Repositories map[string]string `json:"repositories"`
}

func file() (store.File[record], error) {
	dir, err := store.StateDir()
	return store.File[record]{Path: filepath.Join(dir, "consent.json"), Version: 1}, err
}

// digest is part of the stored format. Lengths keep one text from passing for two.
func digest(settings []config.Setting) string {
	h := sha256.New()
	for _, s := range settings {
		fmt.Fprintf(h, "%d:%s%d;", len(s.Key), s.Key, len(s.Values))
		for _, value := range s.Values {
			fmt.Fprintf(h, "%d:%s", len(value), value)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Given reports whether exactly these settings were agreed for the repository.
// No settings need no consent.
func Given(repo string, settings []config.Setting) (bool, error) {
	if len(settings) == 0 {
		return true, nil
	}
	f, err := file()
	if err != nil {
		return false, err
	}
	r, _, err := f.Read()
	return r.Repositories[repo] == digest(settings), err
}

// Give records consent, in place of any earlier one for the repository.
func Give(ctx context.Context, repo string, settings []config.Setting) error {
	return update(ctx, func(all map[string]string) { all[repo] = digest(settings) })
}

// Revoke forgets the repository's consent.
func Revoke(ctx context.Context, repo string) error {
	return update(ctx, func(all map[string]string) { delete(all, repo) })
}

func update(ctx context.Context, change func(map[string]string)) error {
	f, err := file()
	if err != nil {
		return err
	}
	return f.Update(ctx, func(r *record) error {
		if r.Repositories == nil {
			r.Repositories = map[string]string{}
		}
		change(r.Repositories)
		return nil
	})
}
