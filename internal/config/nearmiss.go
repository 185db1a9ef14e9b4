package config

import (
	"slices"
	"strings"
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
		allowed := 1
		if len(known) > 6 {
			allowed = 2
		}
		if d := distance(fold(name), fold(known)); d <= allowed && d < least {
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
		// A whole path in quotes is one name to HOCON.
		if r.key == prefix+name || !strings.Contains(r.key, anyName) && strings.HasSuffix(r.key, "."+name) {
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

// distance counts the insertions, deletions, changes and swaps from a to b.
func distance(a, b string) int {
	width := len(b) + 1
	d := make([]int, (len(a)+1)*width)
	for i := range len(a) + 1 {
		for j := range width {
			at := i*width + j
			if i == 0 || j == 0 {
				d[at] = i + j
				continue
			}
			change := d[at-width-1]
			if a[i-1] != b[j-1] {
				change++
			}
			d[at] = min(change, d[at-1]+1, d[at-width]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[at] = min(d[at], d[at-2*width-2]+1)
			}
		}
	}
	return d[len(d)-1]
}
