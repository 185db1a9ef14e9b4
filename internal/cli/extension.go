package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// findExtension finds the program iw-NAME for a command line whose NAME is no
// command of iw's. Global flags before NAME are iw's, and the rest is the program's.
func findExtension(root *cobra.Command, args []string) (program run.Cmd, found bool) {
	root.InitDefaultHelpCmd()
	if _, _, unknown := root.Find(args); unknown == nil {
		return program, false
	}
	flags := pflag.NewFlagSet(root.Name(), pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetInterspersed(false)
	flags.AddFlagSet(root.PersistentFlags())
	if flags.Parse(args) != nil || flags.NArg() == 0 {
		return program, false
	}
	// With a slash it would be a path into the project. LookPath likewise passes over relative folders of PATH.
	name := flags.Arg(0)
	if strings.Contains(name, "/") || strings.HasPrefix(name, "_") {
		return program, false
	}
	program.Name, found = run.LookPath("iw-" + name)
	program.Args = flags.Args()[1:]
	return program, found
}

// runExtension turns this process into the program, with the variables of the
// checkout that iw runs in, if any. It returns only on failure.
func runExtension(ctx context.Context, a *app, program run.Cmd) (err error) {
	if program.Dir, err = a.workDir(); err != nil {
		return err
	}
	var vars []string
	p, err := a.project(ctx)
	if err == nil {
		vars, err = p.Environment(ctx, "")
	}
	if err != nil && !fault.Is(err, git.CodeNoRepo) && !fault.Is(err, project.CodeMissingKey) {
		return err
	}
	if a.backendName != "" {
		vars = append(vars, "IW_BACKEND="+a.backendName)
	}
	program.Env = hooks.WithVariables(run.Environ(), vars)
	return program.Replace()
}
