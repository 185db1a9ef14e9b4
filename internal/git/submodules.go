package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

type submodule struct{ name, path string }

// submodulesOf reads the .gitmodules of a checkout, whose link to its git folder may be
// broken. It leaves out a name or a path that leads outside.
func submodulesOf(ctx context.Context, top string) []submodule {
	file := filepath.Join(top, ".gitmodules")
	if !paths.Exists(file) {
		return nil
	}
	entries, _ := Fields(ctx, "/", "config", "-z", "--file", file, "--get-regexp", `^submodule\..*\.path$`)
	var all []submodule
	for _, entry := range entries {
		key, path, _ := strings.Cut(entry, "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if filepath.IsLocal(path) && filepath.IsLocal(name) && filepath.Clean(path) != "." {
			all = append(all, submodule{name: name, path: path})
		}
	}
	return all
}

// CopySubmodules initialises in the checkout to each submodule, at any depth,
// that is initialised in the checkout from. They are cloned from there, which
// needs no network and finds commits that were never pushed.
func CopySubmodules(ctx context.Context, from, to string, starting func(path string)) error {
	if from == "" {
		return nil
	}
	var failures []error
	for _, sub := range submodulesOf(ctx, to) {
		path := sub.path
		source := filepath.Join(from, path)
		target := filepath.Join(to, path)
		if AdminOf(source) == "" {
			continue
		}
		if AdminOf(target) == "" {
			starting(path)
			if err := cloneSubmodule(ctx, to, "submodule."+sub.name, path, source); err != nil {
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
		_, err := At(dir).Text(ctx, append([]string{"--literal-pathspecs"}, args...)...)
		return err
	}
	if err := git(top, "submodule", "--quiet", "init", "--", path); err != nil {
		return err
	}
	update := []string{"submodule", "--quiet", "update", "--checkout", "--", path}
	url, err := At(source).Text(ctx, "config", "--get", "remote.origin.url")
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
