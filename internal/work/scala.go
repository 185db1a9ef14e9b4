package work

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/doctor"
)

const scalaRemedy = "Move what they do into hooks.setup, hooks.action or hooks.cleanup; see docs/migrating.md"

// scalaHooks lists the project's hook files for these commands of the Scala iw,
// or for all if none is named. They cannot run.
func (p *Project) scalaHooks(commands ...string) []string {
	const dir = ".iw/commands"
	entries, _ := os.ReadDir(filepath.Join(p.Repo.Root(), dir))
	var files []string
	for _, entry := range entries {
		_, rest, _ := strings.Cut(entry.Name(), ".hook-")
		if command, ok := strings.CutSuffix(rest, ".scala"); ok && (len(commands) == 0 || slices.Contains(commands, command)) {
			files = append(files, dir+"/"+entry.Name())
		}
	}
	return files
}

func (p *Project) checkScalaHooks(context.Context) []doctor.Result {
	if files := p.scalaHooks(); len(files) > 0 {
		return []doctor.Result{warned("Scala hooks", "These cannot run: "+strings.Join(files, ", "), scalaRemedy)}
	}
	return nil
}
