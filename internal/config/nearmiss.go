package config

import (
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/suggest"
)

// nearMiss guesses which key was meant by an unknown name in a section: a
// neighbour that is spelled almost the same, or a key of another section. It
// returns "" for what looks like another tool's key.
func nearMiss(section, name string) string {
	const longest = 40
	if len(name) > longest {
		return ""
	}
	prefix := strings.TrimPrefix(section+".", ".")
	best := ""
	least := 3
	for _, known := range children(section) {
		if d := suggest.Distance(fold(name), fold(known)); d <= suggest.Tolerance(known) && d < least {
			best = prefix + known
			least = d
		}
	}
	if best != "" {
		return best
	}
	if section != "" && slices.Contains(children(""), name) {
		return name + " at the top level"
	}
	for _, r := range rules() {
		// HOCON reads a quoted "a.b" as one name, not as a path.
		if r.key == prefix+name || (!strings.Contains(r.key, anyName) && strings.HasSuffix(r.key, "."+name)) {
			return r.key
		}
	}
	return ""
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
