package start

import (
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestABranchOfAnUntrustedPullRequestIsUntrusted(t *testing.T) {
	for name, c := range map[string]struct {
		vouched   bool
		before    string
		inside    bool
		opts      Options
		untrusted bool
	}{
		"from inside it":             {inside: true, untrusted: true},
		"from its detached HEAD":     {before: "git -C ../app-PR-9 switch -q --detach", inside: true, untrusted: true},
		"as the base":                {opts: Options{Base: "PR-9"}, untrusted: true},
		"from a commit of it":        {opts: Options{Base: "PR-9^0"}, untrusted: true},
		"after its removal":          {before: "git worktree remove ../app-PR-9", opts: Options{Base: "PR-9"}, untrusted: true},
		"with a yes":                 {opts: Options{Base: "PR-9", Yes: true}},
		"once it is trusted":         {vouched: true, inside: true},
		"from inside, on other code": {inside: true, opts: Options{Base: "main"}},
		"from the main checkout":     {},
	} {
		t.Run(name, func(t *testing.T) {
			f := projecttest.New(t, "worktree.copy = [.env]")
			f.Sh(addPullRequest + "; git branch -qD PR-9; touch .env")
			mustStart(t, f, "", Options{PR: 9, Yes: c.vouched})
			f.Sh(c.before)
			copied := f.Main + "-IW-1/.env"
			if c.inside {
				f.Main += "-PR-9"
			}
			mustStart(t, f, "IW-1", c.opts)
			if paths.Exists(copied) == c.untrusted {
				t.Errorf("it has .env: %v", c.untrusted)
			}
		})
	}
}
