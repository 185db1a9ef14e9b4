package work

import (
	"testing"

	"github.com/iterative-works/iw/internal/git"
)

func TestMergeRules(t *testing.T) {
	const options = "branch.main.mergeoptions"
	for _, c := range []struct {
		cfg  git.Config
		want mergeRules
	}{
		{git.Config{"branch.other.mergeoptions": {"--no-ff"}}, mergeRules{forward: mayForward}},
		{git.Config{"merge.ff": {"no"}, "commit.gpgsign": {"true"}}, mergeRules{forward: neverForward, sign: true}},
		{git.Config{"merge.ff": {"only"}, "merge.verifysignatures": {"true"}}, mergeRules{forward: onlyForward, trust: "marginal"}},
		{git.Config{"merge.ff": {"only"}, options: {"-s ours --no-ff -S"}}, mergeRules{forward: neverForward, sign: true}},
		{git.Config{"gpg.mintrustlevel": {"fully"}, options: {"--verify-signatures"}}, mergeRules{forward: mayForward, trust: "fully"}},
	} {
		if got := mergeRulesOf(c.cfg, "main"); got != c.want {
			t.Errorf("%v: got %+v, want %+v", c.cfg, got, c.want)
		}
	}
}
