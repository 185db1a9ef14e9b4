package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// CopySubmodules initialises in the checkout to each submodule, at any depth,
// that is initialised in the checkout from. They are cloned from there, which
// needs no network and finds commits that were never pushed.
func CopySubmodules(ctx context.Context, from, to string, starting func(path string)) error {
	if from == "" || !paths.Exists(filepath.Join(to, ".gitmodules")) {
		return nil
	}
	entries, _ := Fields(ctx, to, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	var failures []error
	for _, entry := range entries {
		key, path, _ := strings.Cut(entry, "\n")
		source := filepath.Join(from, path)
		target := filepath.Join(to, path)
		if !filepath.IsLocal(path) || AdminOf(source) == "" {
			continue
		}
		if AdminOf(target) == "" {
			starting(path)
			if err := cloneSubmodule(ctx, to, strings.TrimSuffix(key, ".path"), path, source); err != nil {
				failures = append(failures, fmt.Errorf("submodule %s: %w", path, err))
				continue
			}
		}
		failures = append(failures, CopySubmodules(ctx, source, target, starting))
	}
	return errors.Join(failures...)
}

func cloneSubmodule(ctx context.Context, top, section, path, source string) error {
	git := func(dir string, args ...string) error {
		_, err := Text(ctx, dir, append([]string{"--literal-pathspecs"}, args...)...)
		return err
	}
	if err := git(top, "submodule", "--quiet", "init", "--", path); err != nil {
		return err
	}
	update := []string{"submodule", "--quiet", "update", "--checkout", "--", path}
	url, err := Text(ctx, source, "config", "--get", "remote.origin.url")
	if err != nil || strings.Contains(section, "=") {
		return git(top, update...)
	}
	local := git(top, append([]string{"-c", "protocol.file.allow=always", "-c", section + ".url=" + source}, update...)...)
	if target := filepath.Join(top, path); AdminOf(target) != "" {
		if err := git(target, "config", "--", "remote.origin.url", url); err != nil {
			return err
		}
	}
	if local != nil { // the commit is newer than anything in source
		return git(top, update...)
	}
	return nil
}
