package copyfiles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
)

func TestPatternLimits(t *testing.T) {
	o := trees(t, "put "+strings.Repeat("d/", 40)+"file")
	for pattern, refused := range map[string]bool{
		strings.Repeat("{a,b}", 6):                          false,
		strings.Repeat("{a,b}", 7):                          true,
		strings.Repeat("{a,b}", 200):                        true,
		strings.Repeat("{,}", 40) + "{":                     true,
		"{" + strings.Repeat("{a,b}", 40) + "}":             true,
		strings.Repeat("{a,", 63) + strings.Repeat("}", 63): false,
		strings.Repeat("{a,", 64) + strings.Repeat("}", 64): true,
		strings.Repeat(`\{a,b\}`, 40):                       false,
		strings.Repeat("{a,[}]}", 40):                       true,
		strings.Repeat("{[}],a}", 40):                       true,
		strings.Repeat("{*}{*}/d/", 15):                     true,
		strings.Repeat("*{*}/", 30):                         true,
		"{*,d}{*,d}/**/*/**/*/**/x":                         true,
		"**/a/**/b/**":                                      false,
		strings.Repeat("**/", 4) + "x":                      true,
		strings.Repeat("*a", maxPatternBytes/2):             false,
		strings.Repeat("a", maxPatternBytes+1):              true,
	} {
		for _, with := range []Options{{From: o.From, Copy: []string{pattern}}, {From: o.From, Link: []string{pattern}}} {
			with.To = o.To
			if _, err := Plan(t.Context(), with); fault.Is(err, codePatternLimit) != refused {
				t.Errorf("%.40s: %v", pattern, err)
			}
		}
	}
	many := Options{From: o.From, To: o.To, Copy: slices.Repeat([]string{"x"}, maxPatterns+1)}
	if _, err := Plan(t.Context(), many); !fault.Is(err, codePatternLimit) {
		t.Errorf("too many: %v", err)
	}
	for text, refused := range map[string]bool{strings.Repeat("{a,b}", 40): false, strings.Repeat("**/a/", 40): true} {
		must(t, os.WriteFile(filepath.Join(o.From, IncludeFile), []byte(text), 0o644))
		if _, err := Plan(t.Context(), o); fault.Is(err, codePatternLimit) != refused {
			t.Errorf("%s with %.40s: %v", IncludeFile, text, err)
		}
	}
}

func TestExpand(t *testing.T) {
	for pattern, want := range map[string]string{
		"a{b,c{d,}}/{e}": "ab/e ac/e acd/e",
		`\{a,b\}{,x}`:    `\{a,b\} \{a,b\}x`,
		"{[},],a}":       `[\},] a`,
		"a,{b":           `a,\{b`,
	} {
		if got := strings.Join(slices.Sorted(slices.Values(expand(pattern))), " "); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}
