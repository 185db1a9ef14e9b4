package git

import (
	"testing"
)

func TestMergeRules(t *testing.T) {
	const options = "branch.main.mergeoptions"
	for _, c := range []struct {
		cfg  Config
		want MergeRules
	}{
		{Config{"branch.other.mergeoptions": {"--no-ff"}}, MergeRules{Forward: MayForward}},
		{Config{"merge.ff": {"no"}, "commit.gpgsign": {"true"}}, MergeRules{Forward: NeverForward, Sign: true}},
		{Config{"merge.ff": {"only"}, "merge.verifysignatures": {"true"}}, MergeRules{Forward: OnlyForward, Trust: "marginal"}},
		{Config{"merge.ff": {"only"}, options: {"-s ours --no-ff -S"}}, MergeRules{Forward: NeverForward, Sign: true}},
		{Config{"gpg.mintrustlevel": {"fully"}, options: {"--verify-signatures"}}, MergeRules{Forward: MayForward, Trust: "fully"}},
	} {
		if got := c.cfg.MergeRules("main"); got != c.want {
			t.Errorf("%v: got %+v, want %+v", c.cfg, got, c.want)
		}
	}
}
