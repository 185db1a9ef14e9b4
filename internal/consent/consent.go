// Package consent remembers which of a repository's settings the user has agreed to run.
package consent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/store"
)

// record holds digests of what was agreed, by each repository's common git folder.
type record struct {
	// Repositories has one digest for all that was shown of the project's file.
	Repositories map[string]string `json:"repositories"`
	// Derived has one for each derived setting, by its key.
	Derived map[string]map[string]string `json:"derived,omitempty"`
}

func file() (store.File[record], error) {
	dir, err := store.StateDir()
	return store.File[record]{Path: filepath.Join(dir, "consent.json"), Version: 1}, err
}

// digest is part of the stored format. Each text is preceded by its length, so that different settings never give
// the same input to the hash.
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

// Agreed gives those of the file's guarded settings that the user has consented to.
func Agreed(repo string, guarded []config.Setting) ([]config.Setting, error) {
	if len(guarded) == 0 {
		return nil, nil
	}
	r, err := read()
	return covered(r.Repositories[repo], guarded), err
}

// Given reports whether all of the file's guarded settings were agreed.
func Given(repo string, guarded []config.Setting) (bool, error) {
	agreed, err := Agreed(repo, guarded)
	return len(agreed) == len(guarded), err
}

// GivenDerived reports whether this derived setting was agreed, with these values.
func GivenDerived(repo string, setting config.Setting) (bool, error) {
	r, err := read()
	return r.Derived[repo][setting.Key] == digest([]config.Setting{setting}), err
}

// covered finds the subset of settings whose digest is the stored one, and so exactly what the user agreed to.
// That can be less than all of them, because an earlier release guarded fewer keys of the same file.
func covered(stored string, settings []config.Setting) []config.Setting {
	return coveredFrom(0, stored, settings)
}

func coveredFrom(first int, stored string, settings []config.Setting) []config.Setting {
	if digest(settings) == stored {
		return settings
	}
	for n := first; n < len(settings); n++ {
		if alwaysGuarded(settings[n].Key) {
			continue
		}
		if part := coveredFrom(n, stored, slices.Delete(slices.Clone(settings), n, n+1)); part != nil {
			return part
		}
	}
	return nil
}

// alwaysGuarded reports whether every release has asked for consent to the key. Do not add a newly guarded key
// here: consent that was given before then must stay valid for the other keys.
func alwaysGuarded(key string) bool {
	return strings.HasPrefix(key, "agents.") || strings.HasPrefix(key, "panes.") || strings.HasPrefix(key, "repos.") ||
		slices.Contains([]string{"agents", "panes", "trash", "trash.keep", "trash.discard", "hooks.setup", "hooks.action", "hooks.cleanup"}, key)
}

// Give records consent to the file's guarded settings, if there are any, and to
// derived ones. Each takes the place of an earlier consent to the same.
func Give(ctx context.Context, repo string, guarded []config.Setting, derived ...config.Setting) error {
	return update(ctx, func(r *record) {
		if len(guarded) > 0 {
			r.Repositories[repo] = digest(guarded)
		}
		for _, setting := range derived {
			if r.Derived[repo] == nil {
				r.Derived[repo] = map[string]string{}
			}
			r.Derived[repo][setting.Key] = digest([]config.Setting{setting})
		}
	})
}

// Revoke forgets the repository's consent.
func Revoke(ctx context.Context, repo string) error {
	return update(ctx, func(r *record) {
		delete(r.Repositories, repo)
		delete(r.Derived, repo)
	})
}

func read() (record, error) {
	f, err := file()
	if err != nil {
		return record{}, err
	}
	r, _, err := f.Read()
	return r, err
}

func update(ctx context.Context, change func(*record)) error {
	f, err := file()
	if err != nil {
		return err
	}
	return f.Update(ctx, func(r *record) error {
		if r.Repositories == nil {
			r.Repositories = map[string]string{}
		}
		if r.Derived == nil {
			r.Derived = map[string]map[string]string{}
		}
		change(r)
		return nil
	})
}
