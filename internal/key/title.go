package key

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// titleLength keeps a key that is made of a title short enough to type, and to show in a list.
const titleLength = 32

// ForTitle is the nth choice of key, from 0 up, for an issue that has only a title:
// its first words, in lower case. It never reads as a tracker's key or number.
func ForTitle(title string, nth int) string {
	name := ""
	for _, word := range wordsOf(title) {
		if name != "" && len(name)+len(word) >= titleLength {
			break
		}
		// fix-404 would be the issue FIX-404.
		if name != "" && Leading(name+"-"+word) == "" {
			name += "-"
		}
		name += word[:min(len(word), titleLength)]
	}
	if name == "" || digits(name) {
		name = "task" + name
	}
	if nth > 0 {
		name += "-" + fingerprint(title+strconv.Itoa(nth))
	}
	return name
}

// spelledOut has the Latin letters that Unicode does not take apart into a plain letter and an accent.
var spelledOut = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ı", "i")

// wordsOf drops accents and apostrophes. Other scripts than Latin give no words.
func wordsOf(title string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(title))
	return strings.FieldsFunc(spelledOut.Replace(plain), func(r rune) bool { return !letter(r) && !digit(r) })
}
