package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/wording"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// app holds the global flags, and what the commands share.
type app struct {
	wiring      Wiring
	ui          *ui.Console
	backendName string
	server      string
	dir         string
	verbose     bool
	// repo is that of the command's project, once the command has one.
	repo *git.Repo
	// parsed is set once the command line has been understood.
	parsed bool
}

// caller is the user, as operations see them.
func (a *app) caller() *op.Caller {
	if a.repo == nil {
		return wording.Caller(a.ui)
	}
	return history.Of(a.repo).Recording(wording.Caller(a.ui))
}

// words prints the results of operations.
func (a *app) words() wording.Console { return wording.Console{Console: a.ui} }

// uncheckedDir is workDir for a command that must work even where its folder is gone.
func (a *app) uncheckedDir() string { return paths.Real(cmp.Or(a.dir, ".")) }

// workDir is the folder that iw runs in, or that -C names.
func (a *app) workDir() (string, error) {
	dir := a.uncheckedDir()
	if !paths.IsDir(dir) || dir == "." {
		return "", fault.New(fault.Usage, "The folder %s does not exist", cmp.Or(a.dir, "that iw was started in")).
			WithHint("Go to a checkout, or name one with -C")
	}
	return dir, nil
}

func (a *app) connector(ctx context.Context) project.Connect {
	return func(configured string) (port.Backend, project.Backends, error) { return a.connect(ctx, configured) }
}

func (a *app) project(ctx context.Context) (*project.Project, error) {
	dir, err := a.workDir()
	if err != nil {
		return nil, err
	}
	return project.Load(ctx, dir, a.connector(ctx))
}

// knownProjects loads every repository that iw has seen, and warns of those that cannot be loaded.
func (a *app) knownProjects(ctx context.Context) []*project.Project {
	projects, problems := project.Known(ctx, a.connector(ctx))
	for _, problem := range problems {
		a.ui.Warn("%s", problem)
	}
	return projects
}

// operation is the part of a command that needs the project.
type operation func(ctx context.Context, p *project.Project, args []string) error

// inProject makes a command's RunE of an operation.
func (a *app) inProject(do operation) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := a.project(cmd.Context())
		if err != nil {
			return err
		}
		return a.runIn(cmd, p, args, do)
	}
}

func (a *app) runIn(cmd *cobra.Command, p *project.Project, args []string, do operation) error {
	if dry, _ := cmd.Flags().GetBool("dry-run"); dry {
		return do(plan.DryRun(cmd.Context()), p, args)
	}
	a.repo = p.Repo
	p.MayMend = true
	_ = trash.Of(p.Repo).Migrate(cmd.Context()) // the next command tries again, and doctor names what is left
	_ = launch.MigrateLinks(cmd.Context(), p)   // likewise tried again
	defer remove.SweepLater(cmd.Context(), p)
	return do(cmd.Context(), p, args)
}
