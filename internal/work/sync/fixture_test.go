package sync

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

// prelude has "put N TEXT FILE", which changes one line, and "save", which commits all.
const prelude = `
put() { awk -v n="$1" -v t="$2" 'NR==n{$0=t}1' "$3" >.new; cat .new >"$3"; rm .new; }
save() { git add -A; git commit -qm "${1:-work}"; }
`

type fixture struct {
	*projecttest.Fixture
	t *testing.T
	// results are those of the last run.
	results []Result
}

// newFixture has the files f, g and dir/h on main, each of 60 numbered lines.
func newFixture(t *testing.T) *fixture {
	f := &fixture{Fixture: projecttest.New(t, ""), t: t}
	f.in("", "mkdir dir; seq 60 >f; seq 101 160 >g; seq 201 260 >dir/h; echo '*.log' >.gitignore; save files")
	return f
}

// in runs a script in an issue's worktree, or without a key in the main checkout.
func (f *fixture) in(key, script string) string {
	f.t.Helper()
	return f.Run(strings.TrimSuffix(f.Main+"-"+key, "-"), "sh", "-ec", prelude+script)
}

// start makes an issue on a branch, and runs a script there.
func (f *fixture) start(key, base, script string) {
	f.t.Helper()
	f.Stack(key, base)
	f.in(key, script)
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// run handles the named issues, or all, in the order of their keys. It gives a word for
// each: its error's code, why it was skipped, or "ok".
func (f *fixture) run(ctx context.Context, undo bool, req Request, keys ...string) string {
	f.t.Helper()
	p := f.Project()
	r, err := Begin(ctx, p, f.Caller())
	f.must(err)
	defer func() {
		if err := r.End(ctx); !errors.Is(err, syscall.ENOSPC) {
			f.must(err)
		}
	}()
	issues, err := p.Checkouts(ctx)
	f.must(err)
	req.All = len(keys) == 0
	issues = slices.DeleteFunc(issues, func(c *project.Checkout) bool { return c.IsMain || (!req.All && !slices.Contains(keys, c.Key)) })
	do := r.Sync
	if undo {
		do = r.Undo
	} else {
		_, err = r.Fetch(ctx, issues, req)
	}
	if undo && req.All {
		issues, err = r.MovedLast(issues)
	}
	if err != nil {
		return projecttest.CodeOf(err)
	}
	r.Inspect(ctx, issues)
	var words []string
	f.results = nil
	for _, issue := range issues {
		result, err := do(ctx, issue, req)
		if err != nil {
			f.t.Log(err)
		}
		skipped, _, _ := strings.Cut(result.Skipped, ":")
		words = append(words, cmp.Or(projecttest.CodeOf(err), skipped, "ok"))
		f.results = append(f.results, result)
	}
	return strings.Join(words, " ")
}

func (f *fixture) sync(req Request, keys ...string) string {
	f.t.Helper()
	return f.run(f.t.Context(), false, req, keys...)
}

func (f *fixture) dryRun() string {
	f.t.Helper()
	return f.run(plan.DryRun(f.t.Context()), false, Request{})
}

func (f *fixture) undo(keys ...string) string {
	f.t.Helper()
	return f.run(f.t.Context(), true, Request{}, keys...)
}

// state is an issue's tip, index and files.
func (f *fixture) state(key string) string {
	f.t.Helper()
	return f.in(key, `git rev-parse HEAD; git ls-files -st; git status --porcelain --ignored
		find . ! -name .git | sort; find . -type f -perm -100 | sort; find . -type f ! -name .git -exec cksum {} + | sort`)
}

func (f *fixture) expect(what, got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("%s: got\n%s\nwant\n%s", what, got, want)
	}
}
