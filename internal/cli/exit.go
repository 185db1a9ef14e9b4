package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/initconfig"
)

// exitCode ends a command that has already printed all it has to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// failures ends a command that went on after some of its issues failed.
type failures []*fault.Error

func (f failures) Error() string { return f[0].Message }

// failureOf ends a command with the error that its report already holds, if any.
func failureOf(reported *fault.Error) error {
	if reported == nil {
		return nil
	}
	return failures{reported}
}

// exit prints err, if there is anything left to print, and is the exit code.
func (a *app) exit(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	all, several := errors.AsType[failures](err)
	if !several {
		all = failures{fault.From(err)}
	}
	for _, failed := range all {
		if !a.ui.JSON {
			a.printError(cmd, failed)
		} else if !several {
			_ = a.ui.Emit(map[string]*fault.Error{"error": failed})
		}
	}
	return cmp.Or(all[0].Exit, 1)
}

func (a *app) printError(cmd *cobra.Command, failed *fault.Error) {
	fmt.Fprintln(a.ui.Err, ui.Paint(a.ui.Err, ui.Red, "Error:"), ui.Clean(failed.Message))
	// The Scala iw printed these hints on stdout, where scripts may look for them.
	narrates := slices.Contains([]string{"start", "open", "rm", "init"}, cmd.Name())
	inherited := []fault.Code{project.CodeMissingKey, project.CodeNotFound, project.CodeWorktreeExists, "workspace_exists", "inside_workspace", initconfig.CodeConfigExists}
	switch {
	case failed.Hint == "":
	case narrates && (slices.Contains(inherited, failed.Code) || strings.HasPrefix(failed.Hint, "Usage:")):
		a.ui.Say("%s", failed.Hint)
	default:
		a.ui.Note("%s", failed.Hint)
	}
}

// finish prints the result of a command on several issues, and fails if any did.
func (a *app) finish(reports []project.Report, err error) error {
	if err != nil {
		return err
	}
	if err := a.emit(append([]project.Report{}, reports...), nil); err != nil {
		return err
	}
	var failed failures
	for _, report := range reports {
		if report.Error != nil {
			named := *report.Error
			if len(reports) > 1 && report.Key != "" {
				named.Message = report.Key + ": " + named.Message
			}
			failed = append(failed, &named)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return failed
}

// usageError gives a command line that was not understood its code and usage.
func usageError(cmd *cobra.Command, err error) error {
	failed := fault.From(err)
	if failed.Code == fault.Failed {
		failed.Code = fault.Usage
	}
	if failed.Message == "flag needs an argument: --prompt" {
		failed.Message = "--prompt requires a text argument"
	}
	if failed.Hint == "" {
		failed.Hint = fmt.Sprintf("Usage: %s\nSee '%s --help'", cmd.UseLine(), cmd.CommandPath())
	}
	return failed
}
