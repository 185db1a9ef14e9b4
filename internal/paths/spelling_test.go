package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRespellTakesOnlyAnotherNameOfTheSameFolder(t *testing.T) {
	root := t.TempDir()
	in := func(name string) string { return filepath.Join(root, name) }
	for _, err := range []error{os.Mkdir(in("Shop"), 0o700), os.Mkdir(in("other"), 0o700), os.Symlink("Shop", in("typed")), os.WriteFile(in("Shop/file"), nil, 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ path, answer, want string }{
		{"typed", "Shop", "Shop"},
		{"typed/file", "Shop", "Shop/file"},
		{"typed", "other", "typed"},
		{"typed", "gone", "typed"},
	} {
		got := respell(in(c.path), func(string) (string, error) { return in(c.answer), nil })
		if got != in(c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	if got := respell(in("typed"), func(string) (string, error) { return "", os.ErrPermission }); got != in("typed") {
		t.Errorf("without an answer: got %s", got)
	}
}
