// Package trashtest puts worktrees into the states that hold work, and tells
// whether one came back as it was. It relies on git and sh alone.
package trashtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
)

// Project is a script that makes an empty folder the repository that States expect.
const Project = `git init -q -b main $INIT_FLAGS .
mkdir src; echo one >a.txt; echo two >b.txt; echo three >src/c.txt
printf '#!/bin/sh\n' >tool; chmod +x tool; ln -s a.txt link
printf '*.db\nvendor/\nnode_modules/\n' >.gitignore
git add .; git commit -qm first`

// State is a way for a worktree to hold work.
type State struct {
	Name string
	// Script makes it, in a fresh worktree of Project.
	Script string
	// Kind and Names are the work that iw must find there.
	Kind, Names string
}

// conflict leaves the branch and $other with different changes to a.txt, and no
// ref on $other.
const conflict = `git checkout -q --detach; echo theirs $PWD >a.txt; git commit -qam theirs; other=$(git rev-parse HEAD)
git checkout -q -; echo ours >a.txt; git commit -qam ours; echo later >b.txt; git commit -qam later
`

// Library is a script that adds a submodule at lib.
const Library = `src=$(mktemp -d "$PWD.lib.XXXXXX"); (cd "$src"; git init -q $INIT_FLAGS .; echo lib >lib.txt; git add .; git commit -qm lib)
git -c protocol.file.allow=always submodule -q add "$src" lib; git commit -qm submodule
`

// States are the twelve that every removal must survive.
func States() []State {
	return []State{
		{"edited", `echo more >>a.txt; chmod 600 b.txt; chmod -x tool; ln -sf /nowhere link`, "edited", "a.txt"},
		{"staged", `echo only in the index of $PWD >a.txt; git add a.txt; echo one >a.txt`, "staged", "a.txt"},
		{"untracked", `echo notes >'new file.txt'; mkdir -p empty/folder`, "untracked", "new file.txt"},
		{"hidden", `git config status.showUntrackedFiles no; echo notes >unseen.txt`, "untracked", "unseen.txt"},
		{"database", `printf 'rows\0\377' >dev.db`, "ignored", "dev.db"},
		{"skip-worktree", `git update-index --skip-worktree a.txt b.txt; echo local >>a.txt`, "skip_worktree", "a.txt"},
		{"assume-unchanged", `git update-index --assume-unchanged a.txt b.txt; echo local >>b.txt`, "assume_unchanged", "b.txt"},
		{"detached", `git checkout -q --detach; echo $PWD >a.txt; git commit -qam 'on no branch'`, "commit", "on no branch"},
		{"nested", `git init -q vendor/tool; cd vendor/tool; echo x >x; git add x; git commit -qm inner`, "ignored", "vendor/"},
		{"rebase", conflict + `echo stashed $PWD >src/c.txt; ! git rebase --autostash $other`, "operation", "rebase"},
		{"merge", conflict + `! git merge $other`, "conflicted", "a.txt"},
		{"submodule", Library + `cd lib; echo unpushed >lib.txt; git commit -qam unpushed; echo dirty >>lib.txt`, "edited", "lib/lib.txt"},
	}
}

// RareStates are further ones that break a naive trash.
func RareStates() []State {
	return []State{
		{"cherry-pick", conflict + `tip=$(git rev-parse HEAD); git reset -q --hard $other; ! git cherry-pick $tip~1 $tip`, "operation", "cherry-pick"},
		{"one-pick", conflict + `! git cherry-pick $other`, "operation", "cherry-pick"},
		{"revert", conflict + `! git revert $other`, "operation", "revert"},
		{"bisect", conflict + `git bisect start HEAD HEAD~2`, "operation", "bisect"},
		{"resolved", conflict + `git merge $other || echo both $PWD >a.txt; git add a.txt`, "operation", "merge"},
		{"split-index", `git update-index --split-index; echo split $PWD >a.txt; git add a.txt; echo one >a.txt`, "staged", "a.txt"},
		{"index-v4", `git update-index --index-version 4 --skip-worktree src/c.txt; echo v4 >src/c.txt`, "skip_worktree", "src/c.txt"},
		{"sparse", `git sparse-checkout set --cone --sparse-index docs; echo sparse $PWD >a.txt; git add a.txt`, "staged", "a.txt"},
		{"intent-to-add", `echo soon >soon.txt; git add -N soon.txt`, "edited", "soon.txt"},
		{"worktree-ref", `echo $PWD >a.txt; git commit -qam kept; git tag -am note t$$; git update-ref refs/worktree/keep t$$
			git tag -d t$$; git reset -q --hard HEAD~`, "commit", "kept"},
		{"reflog", `echo $PWD >a.txt; git commit -qam lost; git reset -q --hard HEAD~; git reset -q --hard; touch x`, "untracked", "x"},
		{"unborn", `git checkout -q --orphan orphan$$; echo unborn $PWD >a.txt; git add a.txt`, "staged", "a.txt"},
		{"unpushed-submodule", Library + `(cd lib; git commit -qm unpushed --allow-empty); git commit -qam bump; git submodule -q deinit -f lib`, "submodule", "lib"},
		{"flagged-link", `git update-index --assume-unchanged link; ln -sf b.txt link`, "assume_unchanged", "link"},
		{"odd-name", `f=$(printf '"a\nb\\'); echo 1 >"$f"; git add .; git commit -qm odd; git update-index --skip-worktree "$f"; echo 2 >"$f"`, "skip_worktree", "\"a\nb\\"},
		{"read-only", `mkdir -p ro/deep; echo x >ro/deep/x; chmod 555 ro/deep ro .`, "untracked", "ro/"},
	}
}

// Collect is a script that destroys every object that nothing refers to.
const Collect = `git reflog expire --expire=now --expire-unreachable=now --all; git gc -q --prune=now`

// Sh runs a script in dir, stops at its first failure, and returns its output.
// Git has an identity there, and none of the user's configuration.
func Sh(t *testing.T, dir, script string) string {
	t.Helper()
	env := run.With(run.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true", "GIT_OPTIONAL_LOCKS=0",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := run.Cmd{Name: "sh", Args: []string{"-ec", script}, Dir: dir, Env: env}.Output(context.Background())
	if err != nil {
		t.Fatalf("%s\n%s%v", script, out, err)
	}
	return strings.TrimSpace(string(out))
}

// Files has a line for the mode and the bytes of everything in dir, apart from
// the names in skip.
func Files(t *testing.T, dir string, skip ...string) []string {
	t.Helper()
	var all []string
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path[len(dir):], "/")
		if slices.Contains(skip, name) {
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		var data []byte
		if target, linkErr := os.Readlink(path); linkErr == nil {
			data = []byte(target)
		} else if d.Type().IsRegular() {
			data, err = os.ReadFile(path)
		}
		all = append(all, fmt.Sprintf("%q %v %.8x", name, info.Mode(), sha256.Sum256(data)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// Snapshot is the worktree in dir: every byte of its files and its admin folder,
// but for iw's own, and what git makes of them.
func Snapshot(t *testing.T, dir string) []string {
	t.Helper()
	seen := strings.Split(Sh(t, dir, `git rev-parse --absolute-git-dir
		git status --porcelain=v2 --branch --ignored --untracked-files=all; git diff --cached`), "\n")
	return slices.Concat(seen, Files(t, dir), Files(t, seen[0], "iw", "reftable"))
}

// Same fails the test with the lines that only one side has.
func Same(t *testing.T, want, got []string) {
	t.Helper()
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("lost: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("gained: %s", line)
		}
	}
}
