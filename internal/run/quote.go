package run

import "strings"

// Plain reports whether word needs no quoting in any shell.
func Plain(word string) bool {
	special := func(r rune) bool {
		alnum := ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9')
		return !alnum && !strings.ContainsRune("_-./:@+,", r)
	}
	return word != "" && !strings.ContainsFunc(word, special)
}

// Quote joins words into a line that sh, bash, zsh and fish all split back into
// the same words. A backslash goes in double quotes, because fish alone treats
// it as an escape inside single ones.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if !Plain(word) {
			word = "'" + strings.NewReplacer(`'`, `'"'"'`, `\`, `'"\\"'`).Replace(word) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
