// Package tcpports reserves TCP ports for worktrees, uniquely across all of a
// user's repositories. An owner is the path of a worktree's git admin folder,
// which outlasts a move or a rename and goes when the worktree does.
package tcpports

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/store"
)

type registry struct {
	// Owners holds each owner's ports by name.
	Owners map[string]map[string]int `json:"owners"`
}

func file() (store.File[registry], error) {
	dir, err := store.StateDir()
	return store.File[registry]{Path: filepath.Join(dir, "ports.json"), Version: 1}, err
}

// Variable is the environment variable for a port's name: IW_PORT_WEB for web.
func Variable(name string) string {
	return "IW_PORT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// All returns every reservation, by owner and then by name.
func All() (map[string]map[string]int, error) {
	f, err := file()
	if err != nil {
		return nil, err
	}
	r, _, err := f.Read()
	return r.Owners, err
}

// Reserve returns owner's port for each of names, choosing those that it lacks.
// A new one is the port in prefer, if that is free. Ports under names that are
// no longer asked for stay reserved, since a server may still run on them.
func Reserve(ctx context.Context, owner string, names []string, prefer map[string]int) (map[string]int, error) {
	if len(names) == 0 {
		return nil, nil
	}
	f, err := file()
	if err != nil {
		return nil, err
	}
	r, _, err := f.Read()
	if err != nil {
		return nil, err
	}
	if held, complete := r.held(owner, names); complete {
		return held, nil
	}
	var held map[string]int
	err = f.Update(ctx, func(r *registry) error {
		maps.DeleteFunc(r.Owners, func(other string, _ map[string]int) bool { return other != owner && gone(other) })
		err := r.assign(owner, names, prefer, bindable)
		held, _ = r.held(owner, names)
		return err
	})
	if err != nil {
		return nil, err
	}
	return held, nil
}

// Release frees owner's ports, and returns them for a later Reserve to prefer.
func Release(ctx context.Context, owner string) (map[string]int, error) {
	if all, err := All(); err != nil || all[owner] == nil {
		return nil, err
	}
	f, err := file()
	if err != nil {
		return nil, err
	}
	var held map[string]int
	err = f.Update(ctx, func(r *registry) error {
		held = r.Owners[owner]
		delete(r.Owners, owner)
		return nil
	})
	return held, err
}

func (r *registry) held(owner string, names []string) (held map[string]int, complete bool) {
	held = map[string]int{}
	for _, name := range names {
		held[name] = r.Owners[owner][name]
		if held[name] == 0 {
			return nil, false
		}
	}
	return held, true
}

// gone is false for a folder that merely cannot be looked at.
func gone(owner string) bool {
	_, err := os.Lstat(owner)
	return errors.Is(err, fs.ErrNotExist)
}
