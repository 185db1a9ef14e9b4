package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWriteLosesNothing(t *testing.T) {
	const block = "tracker {\n  type = linear\n  team = WEB\n}"
	const fresh = block + "\n\nproject {\n  name = \"c++ #1\"\n}\n"
	for _, c := range []struct {
		old, want string
		backup    bool
	}{
		{"", fresh, false},
		{"# top\ntracker { baseUrl = \"https://x\" } # why\nhooks.setup = x\n", "# top\n" + block + " # why\nhooks.setup = x\n", false},
		{"tracker.type = trello, a = 1, tracker.team = X, b = 2", block + ", a = 1, b = 2", false},
		{"{ ports = web }", "{ " + block + "\n\nports = web }", false},
		{"tracker { workflow = x }\nports = web", block + "\nports = web", true},
		{"tracker { # why\n}", block, true},
		{"hooks { setup = x", fresh, true},
		{"ports = 80", fresh, true},
		{"# only a note", fresh, true},
	} {
		root := checkout(t, "", c.old)
		path := filepath.Join(root, ProjectFile)
		must(t, os.WriteFile(path+".bak", nil, 0o600))
		written, err := Write(root, "c++ #1", Tracker{Type: Linear, Team: "WEB"})
		must(t, err)
		text, err := os.ReadFile(path)
		must(t, err)
		equal(t, string(text), c.want)
		equal(t, written.Kept, c.want != fresh)
		if !c.backup {
			equal(t, written.Backup, "")
			continue
		}
		equal(t, written.Backup, path+".bak2")
		text, err = os.ReadFile(written.Backup)
		must(t, err)
		equal(t, string(text), c.old)
	}
}
