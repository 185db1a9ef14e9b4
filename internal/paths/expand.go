package paths

import (
	"cmp"
	"os"
	"strings"
)

// Expand replaces $NAME, ${NAME:-DEFAULT} and a leading ~/. Without HOME, the ~/ is left as it is.
func Expand(path string, getenv func(name string) string) string {
	path = os.Expand(path, func(expression string) string {
		name, fallback, _ := strings.Cut(expression, ":-")
		return cmp.Or(getenv(name), fallback)
	})
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome && getenv("HOME") != "" {
		return strings.TrimSuffix(getenv("HOME"), "/") + "/" + rest
	}
	return path
}
