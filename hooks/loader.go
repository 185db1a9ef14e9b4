package hooks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// macOS takes the dynamic loader's variables away from /bin/sh as it starts.
var loaderVariable = regexp.MustCompile(`^DYLD_[A-Z0-9_]+=`)

// carriedPrefix makes the name under which such a variable gets through.
const carriedPrefix = "IW_CARRIED_"

func hasLoaderVariables(env []string) bool {
	return slices.ContainsFunc(env, loaderVariable.MatchString)
}

// carryLoaderVariables adds a copy of each loader variable to env. The preamble
// has sh restore the variables from their copies.
func carryLoaderVariables(env []string) (preamble string, carried []string) {
	carried = run.With(env)
	for _, entry := range env {
		if loaderVariable.MatchString(entry) {
			name, _, _ := strings.Cut(entry, "=")
			preamble += "export " + name + `="$` + carriedPrefix + name + `"; `
			carried = append(carried, carriedPrefix+entry)
		}
	}
	return preamble, carried
}
