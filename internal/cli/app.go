package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work"
	"github.com/iterative-works/iw/port"
)

// app is the global flags, and what is made of them on first use.
type app struct {
	wiring      Wiring
	ui          *ui.Console
	backendName string
	dir         string
	verbose     bool
	// parsed is set once the command line has been understood.
	parsed bool
}

func (a *app) env(ctx context.Context) (work.Env, error) {
	dir := paths.Real(cmp.Or(a.dir, "."))
	if !paths.IsDir(dir) || dir == "." {
		return work.Env{}, fault.New(fault.Usage, "The folder %s does not exist", cmp.Or(a.dir, "that iw was started in")).
			WithHint("Go to a checkout, or name one with -C")
	}
	return work.Env{Dir: dir, UI: a.ui, Connect: func(configured string) (port.Backend, port.Choice, error) {
		return a.connect(ctx, configured)
	}}, nil
}

func (a *app) project(ctx context.Context) (*work.Project, error) {
	env, err := a.env(ctx)
	if err != nil {
		return nil, err
	}
	return work.Load(ctx, env)
}

// inProject makes a command's RunE of a function that needs the project.
func (a *app) inProject(do func(ctx context.Context, p *work.Project, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := a.project(cmd.Context())
		if err != nil {
			return err
		}
		if dry, _ := cmd.Flags().GetBool("dry-run"); !dry {
			defer work.SweepLater(cmd.Context(), p)
		}
		return do(cmd.Context(), p, args)
	}
}

// optional is the first argument, or empty.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
