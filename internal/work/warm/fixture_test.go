package warm_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/warm"
)

type fixture struct {
	*projecttest.Fixture
	t *testing.T
}

// newFixture has the user's own config, which needs no consent, and a commit with two files.
func newFixture(t *testing.T, config string) fixture {
	f := fixture{projecttest.New(t, ""), t}
	f.configure(config)
	f.Sh("mkdir -p src .git/info; echo one >src/a.txt; echo two >b.txt; git add .; git commit -qm files")
	return f
}

func (f fixture) configure(config string) { f.Write(".config/iw/config.conf", config) }

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) warm(opts warm.Options) warm.Report {
	f.t.Helper()
	report, err := warm.Warm(f.t.Context(), f.Project(), f.Caller(), opts)
	f.must(err)
	return report
}

// refill does what the process that a start leaves behind does.
func (f fixture) refill() {
	f.t.Helper()
	f.must(warm.Refill(f.t.Context(), func(context.Context) (*project.Project, error) { return f.Project(), nil }))
}

func (f fixture) spares() []string {
	found, _ := filepath.Glob(filepath.Join(filepath.Dir(f.Main), ".iw-spare-*"))
	return found
}

// start reports whether the new worktree's folder was a spare's.
func (f fixture) start(key string, opts start.Options) (dir string, fromSpare bool) {
	f.t.Helper()
	var before []fs.FileInfo
	for _, spare := range f.spares() {
		info, err := os.Stat(spare)
		f.must(err)
		before = append(before, info)
	}
	p := f.Project()
	issue, err := start.Resolve(f.t.Context(), p, f.Caller(), key, opts)
	f.must(err)
	report, err := start.Start(f.t.Context(), p, f.Caller(), issue, opts)
	f.must(err)
	dir = *report.Path
	info, err := os.Stat(dir)
	f.must(err)
	return dir, slices.ContainsFunc(before, func(spare fs.FileInfo) bool { return os.SameFile(spare, info) })
}

// describe is every file with its mode and content, and all that git says of the checkout.
func (f fixture) describe(dir string) string {
	f.t.Helper()
	var text strings.Builder
	f.must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		target, _ := os.Readlink(path)
		fmt.Fprintf(&text, "%q %v %q %q\n", strings.TrimPrefix(path, dir), info.Mode(), target, content)
		return err
	}))
	return text.String() + f.Run(dir, "sh", "-ec", "git rev-parse HEAD; git ls-files --stage -v --eol; git status --porcelain --ignored")
}
