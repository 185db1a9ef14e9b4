package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ScalaRemedy is what to do about ScalaHooks.
const ScalaRemedy = "Move what they do into hooks.setup, hooks.action or hooks.cleanup; see docs/migrating.md"

// ScalaHooks lists the hook files under root for these commands of the Scala iw,
// or for all if none is named. They cannot run.
func ScalaHooks(root string, commands ...string) []string {
	const dir = ".iw/commands"
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	var files []string
	for _, entry := range entries {
		_, rest, _ := strings.Cut(entry.Name(), ".hook-")
		if command, ok := strings.CutSuffix(rest, ".scala"); ok && (len(commands) == 0 || slices.Contains(commands, command)) {
			files = append(files, dir+"/"+entry.Name())
		}
	}
	return files
}
