package git

import (
	"cmp"
	"strings"
)

// Forward is git's option on fast-forwards.
type Forward string

// The options.
const (
	MayForward   Forward = "--ff"
	NeverForward Forward = "--no-ff"
	OnlyForward  Forward = "--ff-only"
)

// MergeRules is what git's configuration asks of a merge into one branch.
type MergeRules struct {
	Forward Forward
	Sign    bool
	// Trust is the level that the merged commit's signature needs, or empty if it
	// needs none.
	Trust string
}

// MergeRules reads the rules for merging into the branch base.
func (c Config) MergeRules(base string) MergeRules {
	rules := MergeRules{Forward: MayForward, Sign: c.Bool("commit.gpgsign")}
	if ff := c.Get("merge.ff"); ff == "only" {
		rules.Forward = OnlyForward
	} else if ff != "" && !c.Bool("merge.ff") {
		rules.Forward = NeverForward
	}
	verify := c.Bool("merge.verifysignatures")
	for option := range strings.FieldsSeq(c.Get("branch." + base + ".mergeoptions")) {
		switch option {
		case string(MayForward), string(NeverForward), string(OnlyForward):
			rules.Forward = Forward(option)
		case "--verify-signatures", "--no-verify-signatures":
			verify = option == "--verify-signatures"
		case "-S", "--gpg-sign", "--no-gpg-sign":
			rules.Sign = option != "--no-gpg-sign"
		}
	}
	if verify {
		rules.Trust = cmp.Or(c.Get("gpg.mintrustlevel"), "marginal")
	}
	return rules
}
