package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

// repoLayout is a way to arrange a repository and its worktrees.
type repoLayout struct {
	name string
	// initFlags are for git init, and script then runs in the main checkout.
	initFlags, script string
	// path is worktree.path. If it starts with farDisk, that is on another file system.
	path   string
	config string
	// needs is a flag that only a newer git has, after the command that has it.
	needs string
}

const farDisk = "/dev/shm"

func repoLayouts() []repoLayout {
	return []repoLayout{
		{name: "plain"},
		{name: "far", path: farDisk},
		{name: "inside", path: ".worktrees/{key}", initFlags: "--object-format=sha256"},
		{name: "bare", script: "git clone -q --bare . ../app.git; cd ..; rm -rf app; git -C app.git worktree add -q ../app main"},
		{name: "separate", initFlags: "--separate-git-dir=../store"},
		{name: "shared-work-tree", script: `git config core.worktree "$PWD"; git config extensions.worktreeConfig true`},
		{name: "submodule", script: trashtest.Library},
		{name: "spares", config: "worktree.spares = 1"},
		{name: "reftable", initFlags: "--ref-format=reftable", needs: "init ref-format"},
		{name: "relative", script: "git config worktree.useRelativePaths true", needs: "worktree-add relative-paths"},
	}
}

// build makes the project with this configuration, and returns the folders that its files may be in.
func (l repoLayout) build(t *testing.T, backend, config string) (p *project, roots []string) {
	t.Helper()
	if command, flag, ok := strings.Cut(l.needs, " "); ok {
		script := "git init -q; git " + strings.ReplaceAll(command, "-", " ") + " -h 2>&1 || true"
		if !strings.Contains(trashtest.Sh(t, t.TempDir(), script), flag) {
			t.Skip("this git has no", flag)
		}
	}
	if l.path == farDisk {
		far, err := os.MkdirTemp(farDisk, "iw-")
		if err != nil {
			t.Skip("no second file system:", err)
		}
		t.Cleanup(func() { _ = os.RemoveAll(far) })
		l.path = far + "/{key}"
		roots = append(roots, far)
	}
	if l.path != "" {
		config += "\nworktree.path = " + strconv.Quote(l.path)
	}
	s := testenv.Start(t, backend, pathWithIW())
	s.Write(".config/iw/config.conf", strings.ReplaceAll(config, "@HOME@", s.Dir)+"\n"+l.config)
	s.Run(s.Root, "git", "config", "--global", "protocol.file.allow", "always")
	p = &project{Server: s, t: t, dir: filepath.Join(s.Root, "src", "app")}
	trashtest.Sh(t, s.Root, "mkdir -p src/app; cd src/app; INIT_FLAGS="+l.initFlags+"\n"+trashtest.Project+"\n"+l.script)
	return p, append(roots, filepath.Dir(p.dir))
}
