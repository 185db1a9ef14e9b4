package paths

import (
	"errors"
	"os"
	"testing"
)

func TestPathsAreComparedAsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("Code/app", 0o700), os.Mkdir("other", 0o700), os.Symlink("Code", "alias"), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ got, want bool }{
		"another spelling":              {Same("Code/app", "alias/app"), true},
		"another folder":                {Same("Code", "other"), false},
		"two that are absent":           {Same("a", "b"), false},
		"no path":                       {Same("", ""), false},
		"below another spelling":        {Inside("Code", "alias/app/new/file"), true},
		"above":                         {Inside("Code/app", "alias"), false},
		"absent":                        {Absent("Code/gone"), true},
		"unreadable, and so not absent": {Absent("loop/app"), false},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v", name, c.got)
		}
	}
}
