package teardown

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

const projectLabel = "com.docker.compose.project"

// stopCompose stops the compose projects whose containers were started from the worktree. It does not read
// the project's name from the worktree's files, because a copied .env can name another checkout's project.
// It keeps the containers: after an undo, new ones would get new anonymous volumes, and so an empty
// database.
func (w *Worktree) stopCompose(ctx context.Context) error {
	own, shared, err := w.composeProjects(ctx, "--all")
	for _, name := range shared {
		w.Caller.Warn("Leaving the docker compose project '%s' running, since another checkout uses it too", name)
	}
	w.Stacks = own
	for _, name := range own {
		w.Caller.Emit(StoppingStack{Name: name})
		err = errors.Join(err, w.compose(ctx, name, "stop"))
	}
	return err
}

// TakeDown removes the containers and networks of the Stacks, once the worktree is deleted for good. It
// skips a project that is running again, or that another checkout now uses. A failure is only a warning.
func (w *Worktree) TakeDown(ctx context.Context) {
	own, _, listErr := w.composeProjects(ctx, "--all")
	running, _, err := w.composeProjects(ctx)
	if err = cmp.Or(listErr, err); err != nil {
		own = nil
	}
	for _, name := range w.Stacks {
		if slices.Contains(own, name) && !slices.Contains(running, name) {
			w.Caller.Emit(TakingDownStack{Name: name})
			err = errors.Join(err, w.compose(ctx, name, "down"))
		}
	}
	if err != nil {
		w.Caller.Warn("Could not take down docker compose: %s", err)
	}
}

// compose runs docker compose with the project's name alone, so that it reads no file of the worktree.
// Neither "stop" nor "down" deletes volumes.
func (w *Worktree) compose(ctx context.Context, project, verb string) error {
	docker, _ := w.installed("docker", "compose", "--project-name="+project, verb)
	return docker.Run(ctx)
}

// composeProjects classifies the containers that docker ps lists with these flags.
func (w *Worktree) composeProjects(ctx context.Context, flags ...string) (own, shared []string, err error) {
	format := `{{.Label "` + projectLabel + `"}} {{.Label "` + projectLabel + `.working_dir"}}`
	list, found := w.installed("docker", slices.Concat([]string{"ps"}, flags, []string{"--filter", "label=" + projectLabel, "--format", format})...)
	if !found {
		return nil, nil, nil
	}
	list.Timeout = askTimeout
	out, err := list.Output(ctx)
	if err != nil {
		return nil, nil, err
	}
	own, shared = classifyProjects(string(out), w.Dir)
	return own, shared, nil
}

// classifyProjects takes a line for each container, with its project and the folder that it was started
// from. A project is own if all its containers were started in dir, and shared if only some were.
func classifyProjects(containers, dir string) (own, shared []string) {
	here := map[string]bool{}
	elsewhere := map[string]bool{}
	for line := range strings.Lines(containers) {
		name, from, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if name != "" && filepath.IsAbs(from) && paths.Inside(dir, paths.Real(from)) {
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
