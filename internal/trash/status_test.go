package trash

import (
	"fmt"
	"os"
	"testing"
)

func TestUnopened(t *testing.T) {
	const warnings = `warning: could not open directory 'it's/pg/': Permission denied
warning: unable to access 'it's/pg/.gitignore': Permission denied
warning: could not open directory 'listed/inner/': Permission denied
warning: could not open directory 'it's/pg/': Permission denied
`
	want(t, fmt.Sprint(unreadableFolders(warnings, []Item{{Untracked, "listed/"}, {Edited, "it"}})), "[it's/pg/]")
}

func TestUnreadableFoldersAreWork(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads every folder")
	}
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "echo /pg/ >>$(git rev-parse --git-path info/exclude); mkdir pg shut; touch pg/a shut/a; chmod 0 pg shut")
	want(t, fmt.Sprint(w.inspect(tree).Items), "[{ignored pg/} {untracked shut/}]")
}
