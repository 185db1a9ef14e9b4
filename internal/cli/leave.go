package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/leave"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// leaveFlag is --leave, with what the command has put off because of it.
type leaveFlag struct {
	given bool
	task  remove.Deferred
}

func addLeaveFlag(cmd *cobra.Command) *leaveFlag {
	f := &leaveFlag{}
	cmd.Flags().BoolVar(&f.given, "leave", false, "use this inside the issue's workspace: iw takes you to the previous workspace, and finishes there")
	return f
}

// option is the Leave of an operation's options.
func (f *leaveFlag) option() *remove.Deferred {
	if !f.given {
		return nil
	}
	return &f.task
}

func (a *app) depart(ctx context.Context, p *project.Project, f *leaveFlag) error {
	if f.task.Root != "" && f.task.Root != p.Repo.Root() { // the command has gone from a member to its lead
		lead, err := project.Load(ctx, f.task.Root, p.Connect())
		if err != nil {
			return err
		}
		p = lead
	}
	return leave.Depart(ctx, p, a.caller(), f.task)
}

func leaveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: leave.Command + " JSON", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			var deferred leave.DeferredRemoval
			if err := json.Unmarshal([]byte(args[0]), &deferred); err != nil {
				return err
			}
			p, err := project.Load(ctx, a.uncheckedDir(), func(configured string) (port.Backend, project.Backends, error) {
				backend, others, err := a.connect(ctx, configured)
				return port.Outside(backend), others, err
			})
			if err != nil {
				return err
			}
			defer remove.SweepLater(ctx, p)
			return leave.Finish(ctx, p, deferred)
		},
	}
}
