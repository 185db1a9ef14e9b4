package teardown

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

const projectLabel = "com.docker.compose.project"

// stopCompose goes by where containers were started from, not by the worktree's
// files: a copied .env can name another checkout's project. Given only a name,
// compose reads no file, and it keeps volumes unless told otherwise.
func (w Worktree) stopCompose(ctx context.Context) error {
	docker, found := w.installed("docker")
	if !found {
		return nil
	}
	list := docker
	list.Timeout = askTimeout
	list.Args = []string{"ps", "--all", "--filter", "label=" + projectLabel,
		"--format", `{{.Label "` + projectLabel + `"}} {{.Label "` + projectLabel + `.working_dir"}}`}
	out, err := list.Output(ctx)
	if err != nil {
		return err
	}
	own, shared := classifyProjects(string(out), w.Dir)
	for _, name := range shared {
		w.UI.Warn("Leaving the docker compose project '%s' running, since another checkout uses it too", name)
	}
	for _, name := range own {
		w.UI.Say("Stopping docker compose stack '%s'...", name)
		docker.Args = []string{"compose", "--project-name=" + name, "down"}
		err = errors.Join(err, docker.Run(ctx))
	}
	return err
}

// classifyProjects reads a project and a folder for each container. It gives the
// projects whose containers all came from dir, and those where only some did.
func classifyProjects(containers, dir string) (own, shared []string) {
	here := map[string]bool{}
	elsewhere := map[string]bool{}
	for line := range strings.Lines(containers) {
		name, from, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if name != "" && filepath.IsAbs(from) && paths.Within(dir, paths.Real(from)) {
			here[name] = true
		} else {
			elsewhere[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(here)) {
		if elsewhere[name] {
			shared = append(shared, name)
		} else {
			own = append(own, name)
		}
	}
	return own, shared
}
