package git

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/paths"
)

func TestParseStatus(t *testing.T) {
	got := parseStatus("# branch.oid abc\x00# branch.head main\x00" +
		"1 .M N... 100644 100644 100644 a a two words\x00" +
		"u UU N... 100644 100644 100644 100644 a b c both\x00? new\nline\x00")
	want := Status{Head: "abc", Files: []Change{{" M", "two words", false}, {"UU", "both", true}, {"??", "new\nline", false}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if unborn := parseStatus("# branch.oid (initial)\x00"); unborn.Head != "" {
		t.Errorf("got %+v", unborn)
	}
}

func TestStatusThroughACopyOfTheIndex(t *testing.T) {
	t.Parallel()
	main := paths.Real(t.TempDir())
	dir := filepath.Join(main, "linked")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	git := func(in string, args ...string) {
		t.Helper()
		cmd := Command(in, append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Env = append(cmd.Env, "GIT_CONFIG_NOSYSTEM=1", "HOME="+main, "XDG_CONFIG_HOME="+main)
		must(cmd.Run(t.Context()))
	}
	for n := range 200 {
		must(os.WriteFile(filepath.Join(main, fmt.Sprint("file", n)), []byte("old"), 0o644))
	}
	git(main, "init", "-q")
	git(main, "config", "core.trustctime", "false")
	git(main, "add", ".")
	git(main, "commit", "-qm", "files")
	git(main, "worktree", "add", "-q", dir)
	w := Worktree{Dir: dir, Admin: AdminOf(dir)}
	index := filepath.Join(w.Admin, "index")
	expect := func(copies int, want ...Change) {
		t.Helper()
		got, err := w.Status(t.Context(), true)
		if found, _ := os.ReadDir(w.copiesDir()); err != nil || !reflect.DeepEqual(got.Files, want) || len(found) != copies {
			t.Fatalf("got %v, %v, and %d copies", got.Files, err, len(found))
		}
	}

	// An edit in the second of the checkout, to the same size, shows only in the content.
	then, file := time.Now().Add(-10*time.Second), filepath.Join(dir, "file1")
	must(os.Chtimes(file, then, then))
	git(dir, "update-index", "--refresh")
	must(os.WriteFile(file, []byte("new"), 0o644))
	must(os.Chtimes(file, then, then))
	must(os.Chtimes(index, then, then))
	expect(1, Change{Code: " M", Path: "file1"})
	expect(1, Change{Code: " M", Path: "file1"})
	if info, err := os.Stat(index); err != nil || !info.ModTime().Equal(then) {
		t.Error("the real index was written")
	}

	git(dir, "add", "file1")
	must(os.Chtimes(index, then, then.Add(time.Second)))
	expect(1, Change{Code: "M ", Path: "file1"})
	must(os.Chtimes(index, then, then.Add(time.Hour)))
	expect(0, Change{Code: "M ", Path: "file1"})
}
