package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheBodyFileIsRelativeToTheDirectoryFlag(t *testing.T) {
	a := &app{dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(a.dir, "notes.md"), []byte("Rounds once"), 0o600); err != nil {
		t.Fatal(err)
	}
	if body, err := a.readBody("notes.md", nil); err != nil || body != "Rounds once" {
		t.Errorf("got %q, %v", body, err)
	}
}
