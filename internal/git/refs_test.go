package git

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

func TestRefsAreReadAsGitReadsThem(t *testing.T) {
	const manyTags = `id=$(git rev-parse HEAD); seq %d | sed "s|.*|$id refs/tags/v&|" >.git/packed-refs`
	for name, c := range map[string]struct {
		env, script string
		// gits is how many processes a TipReader may run for all the branches.
		gits int
	}{
		"files":          {},
		"many tags":      {script: fmt.Sprintf(manyTags, packedLimit/40)},
		"symbolic links": {script: "git config core.preferSymlinkRefs true", gits: 1},
		"SHA-256":        {env: "GIT_DEFAULT_HASH=sha256", gits: 1},
		"reftable":       {env: "GIT_DEFAULT_REF_FORMAT=reftable", gits: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testenv.NewHome(t, strings.Fields(c.env)...)
			dir := h.Repo("app")
			h.Run(dir, "sh", "-ec", c.script+`
				git tag -am note noted; git branch packed; git branch moved; git branch team/packed; git branch gone
				git pack-refs --all
				git commit -q --allow-empty -m second; git branch loose; git branch team/loose; git branch -f moved; git branch -qD gone
				git -c core.preferSymlinkRefs=false symbolic-ref refs/heads/alias refs/heads/loose`)
			r := &Repo{Common: filepath.Join(dir, ".git"), Main: dir}
			var trace strings.Builder
			reader := r.TipReader()
			for _, branch := range []string{"packed", "moved", "loose", "team/packed", "team/loose", "gone", "pack", "packed/below", "loose/below", "noted", "alias", "team"} {
				ref := Heads + branch
				want := h.Run(dir, "sh", "-c", `git show-ref --verify --hash "$0" 2>/dev/null; true`, ref)
				tip, tipErr := r.Tip(t.Context(), ref)
				tips, tipsErr := r.Tips(t.Context(), ref)
				read, readErr := reader(run.WithTrace(t.Context(), &trace), ref)
				if tip != want || tips[ref] != want || read != want || tipErr != nil || tipsErr != nil || readErr != nil {
					t.Errorf("%s: %q, %v; %q, %v; %q, %v; git says %q", branch, tip, tipErr, tips[ref], tipsErr, read, readErr, want)
				}
			}
			if strings.Count(trace.String(), "\n") > c.gits {
				t.Errorf("more than %d gits:\n%s", c.gits, &trace)
			}
			if got := r.Target(t.Context(), Heads+"alias"); got != Heads+"loose" {
				t.Errorf("the alias leads to %q", got)
			}
			for _, checkout := range []string{"team/loose", "--detach"} {
				h.Run(dir, "git", "checkout", "-q", checkout)
				got, err := r.HeadCommit(t.Context(), At(dir))
				if want := h.Run(dir, "git", "rev-parse", "HEAD"); got != want || err != nil {
					t.Errorf("HEAD after checkout %s: got %q, %v; want %s", checkout, got, err, want)
				}
				if got, want := r.BranchAt(t.Context(), dir), h.Run(dir, "git", "branch", "--show-current"); got != want {
					t.Errorf("got the branch %q, want %q", got, want)
				}
			}
		})
	}
}
