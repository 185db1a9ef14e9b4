package work

import (
	"cmp"
	"strings"

	"github.com/iterative-works/iw/internal/git"
)

// Git's options on fast-forwards.
const (
	mayForward   = "--ff"
	neverForward = "--no-ff"
	onlyForward  = "--ff-only"
)

// mergeRules is what git's configuration asks of a merge into one branch.
type mergeRules struct {
	forward string
	sign    bool
	// trust is the level that the merged commit's signature needs, or empty if it
	// needs none.
	trust    string
	encoding string
}

func mergeRulesOf(cfg git.Config, base string) mergeRules {
	rules := mergeRules{forward: mayForward, sign: cfg.Bool("commit.gpgsign"), encoding: cfg.Get("i18n.commitencoding")}
	if ff := cfg.Get("merge.ff"); ff == "only" {
		rules.forward = onlyForward
	} else if ff != "" && !cfg.Bool("merge.ff") {
		rules.forward = neverForward
	}
	verify := cfg.Bool("merge.verifysignatures")
	for option := range strings.FieldsSeq(cfg.Get("branch." + base + ".mergeoptions")) {
		switch option {
		case mayForward, neverForward, onlyForward:
			rules.forward = option
		case "--verify-signatures", "--no-verify-signatures":
			verify = option == "--verify-signatures"
		case "-S", "--gpg-sign", "--no-gpg-sign":
			rules.sign = option != "--no-gpg-sign"
		}
	}
	if verify {
		rules.trust = cmp.Or(cfg.Get("gpg.mintrustlevel"), "marginal")
	}
	return rules
}
