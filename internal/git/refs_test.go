package git

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

func TestRefsAreReadAsGitReadsThem(t *testing.T) {
	for _, tags := range []int{1, packedLimit / 40} {
		h := testenv.NewHome(t)
		dir := h.Repo("app")
		h.Run(dir, "sh", "-ec", fmt.Sprintf(`id=$(git rev-parse HEAD)
			seq %d | sed "s|.*|$id refs/tags/v&|" >.git/packed-refs
			git tag -am note noted; git branch packed; git branch moved; git branch team/packed; git branch gone
			git pack-refs --all
			git commit -q --allow-empty -m second; git branch loose; git branch team/loose; git branch -f moved; git branch -qD gone`, tags))
		r := &Repo{Common: filepath.Join(dir, ".git"), Main: dir}
		for _, branch := range []string{"packed", "moved", "loose", "team/packed", "team/loose", "gone", "pack", "team", "packed/below", "loose/below", "noted"} {
			want := h.Run(dir, "sh", "-c", `git show-ref --verify --hash "$0" 2>/dev/null; true`, Heads+branch)
			has, hasErr := r.HasRef(t.Context(), Heads+branch)
			tip, tipErr := r.Tip(t.Context(), Heads+branch)
			if has != (want != "") || tip != want || hasErr != nil || tipErr != nil {
				t.Errorf("%s among %d tags: %v, %v; %q, %v; git says %q", branch, tags, has, hasErr, tip, tipErr, want)
			}
		}
	}
}
