package key

import (
	"hash/fnv"
	"strings"
	"unicode"
)

// InBranch is the first key that starts a part of the branch's path, as in ann/eng-5-login, or empty.
func InBranch(branch string) string {
	for part := range strings.SplitSeq(branch, "/") {
		if leading := Leading(part); leading != "" {
			return leading
		}
	}
	return ""
}

// NamedAfter reports whether a branch is the issue's own: it mentions the key, and no
// other key starts a part of its path before that, as in eng-4-after-eng-5.
func NamedAfter(branch, key string) bool {
	if first := InBranch(branch); first != "" {
		return first == key
	}
	return Mentions(branch, key, "")
}

// Mentions reports whether a branch's name has the key as words of its own, in any
// case and with '-' or '_'. A key with the project's prefix is also mentioned by a
// name that starts with its number, which is how GitHub and GitLab name a branch.
func Mentions(branch, key, prefix string) bool {
	team, number, _ := strings.Cut(key, "-")
	if !strings.Contains(branch, number) {
		return false
	}
	teamWords := strings.Count(team, "_") + 1
	for part := range strings.SplitSeq(branch, "/") {
		words := strings.FieldsFunc(part, func(r rune) bool { return r == '-' || r == '_' })
		for n, word := range words {
			afterTeam := n >= teamWords && strings.EqualFold(strings.Join(words[n-teamWords:n], "_"), team)
			startsTitle := n == 0 && strings.EqualFold(team, prefix) && len(words) > 1 && !digits(words[1])
			if word == number && (afterTeam || startsTitle) {
				return true
			}
		}
	}
	return false
}

// Candidates are the keys that a new worktree of the branch may have, the best
// first. The last is made of the whole name, and so differs from any other branch's.
func Candidates(branch string) []string {
	var keys []string
	if leading := Leading(branch); leading != "" {
		keys = append(keys, leading)
	}
	// Commands would take a key that starts with a dash for a flag.
	slug := strings.TrimLeft(Slug(branch), "-")
	losesLetters := strings.ContainsFunc(branch, func(r rune) bool { return r > unicode.MaxASCII })
	if slug != "" && !losesLetters {
		keys = append(keys, slug)
	}
	suffix := "-" + fingerprint(branch)
	stem := strings.TrimRight(slug[:min(len(slug), maxLength-len(suffix))], "-")
	if stem == "" {
		stem = "branch"
	}
	return append(keys, stem+suffix)
}

// fingerprint is a short hash of text. It has only letters, since digits after a dash would read as an issue's
// key.
func fingerprint(text string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	sum := hash.Sum64()
	letters := make([]byte, 6)
	for n := range letters {
		letters[n] = 'a' + byte(sum%26)
		sum /= 26
	}
	return string(letters)
}
