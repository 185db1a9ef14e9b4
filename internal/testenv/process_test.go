package testenv

import (
	"os"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
)

func TestProcessHomeLastsUntilItsLastUserEnds(t *testing.T) {
	original := os.Getenv("HOME")
	var outer *Home
	t.Run("outer", func(t *testing.T) {
		outer = ProcessHome(t)
		for range 2 {
			t.Run("parallel", func(t *testing.T) {
				t.Parallel()
				inner := ProcessHome(t)
				if inner.Root == outer.Root || inner.Dir != outer.Dir || os.Getenv("HOME") != inner.Dir || !paths.Exists(inner.Dir) {
					t.Errorf("got %s and %s inside %s and %s, with HOME=%s", inner.Root, inner.Dir, outer.Root, outer.Dir, os.Getenv("HOME"))
				}
			})
		}
	})
	if os.Getenv("HOME") != original || paths.Exists(outer.Dir) || paths.Exists(outer.Root) {
		t.Errorf("the scratch home is still there, or HOME is %s", os.Getenv("HOME"))
	}
}
