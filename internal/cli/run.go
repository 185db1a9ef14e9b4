package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/wording"
	"github.com/iterative-works/iw/internal/work/issues"
	"github.com/iterative-works/iw/internal/work/runner"
	"github.com/spf13/cobra"
)

// exitParked is the exit code of a run that has left an issue to a person.
const exitParked = 3

func runCommand(a *app) *cobra.Command {
	var req runner.Request
	var prompt string
	cmd := &cobra.Command{
		Use:   "run [KEY...]",
		Short: "See issues through with agents while you are away",
		Long: `Starts each issue with an agent, runs the check, opens the pull request, and sends what
fails back to the agent, until the issue is ready for you. With --merge it merges too. It never
answers an agent's question. An issue that needs you is parked, and the exit code is then 3.
After Ctrl-C the agents go on working, and the same command takes the issues up again.`,
		Example: `  iw run SHOP-12 SHOP-13
  iw run --assigned --label agent --merge
  iw run TIDY-1 --prompt "Remove the unused imports"
  iw run SHOP-12 --retry`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.Flags().Changed("jobs") && req.Jobs < 1:
				return errors.New("--jobs needs a number from 1 up")
			case cmd.Flags().Changed("prompt") && strings.TrimSpace(prompt) == "":
				return errors.New("--prompt is empty")
			case len(req.Labels) > 0 && !req.Assigned:
				return errors.New("--label needs --assigned")
			case req.Assigned && len(args) > 0:
				return errors.New("--assigned takes the keys from the tracker, so give no KEY")
			case req.Assigned:
				return nil
			}
			return keys(cmd, args)
		},
		RunE: a.inProject(func(ctx context.Context, p *project.Project, names []string) (err error) {
			surviveClosedPipe()
			req.Prompt = []byte(prompt)
			if len(names) == 1 { // among several, a member is parked with its lead's place
				p, names[0] = a.whole(ctx, p, names[0])
			}
			if req.Keys, err = keysToRun(ctx, p, names); err != nil {
				return err
			}
			prepared, err := runner.Prepare(ctx, p, a.caller(), req)
			if err != nil {
				return err
			}
			defer prepared.Close()
			if plan.IsDryRun(ctx) {
				reports := prepared.Plan()
				a.words().RunPlan(reports)
				return a.emit(reports, nil)
			}
			return a.drive(ctx, p, prepared)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&req.Assigned, "assigned", false, "take your open issues from the tracker, if a member of the project wrote them")
	flags.StringArrayVar(&req.Labels, "label", nil, "with --assigned, take only issues with the label `L`")
	flags.StringVar(&req.Agent, "agent", "", "give the issues to the agent `NAME`")
	flags.StringVar(&prompt, "prompt", "", "add `TEXT` to each agent's task")
	flags.IntVar(&req.Jobs, "jobs", 0, "let `N` agents work at once, in place of run.jobs")
	flags.BoolVar(&req.Merge, "merge", false, "merge each issue once its checks and the forge's rules allow")
	flags.BoolVar(&req.Retry, "retry", false, "set the issues' rounds and time back to zero")
	addDryRunFlag(cmd, "print the order, and start nothing")
	return cmd
}

// keysToRun gives each name's key once, whether or not the issue has been started.
func keysToRun(ctx context.Context, p *project.Project, names []string) (keys []string, err error) {
	for _, name := range names {
		var key string
		if c, notFound := p.Find(ctx, name); notFound != nil {
			key, err = issues.KeyToStart(ctx, p, name)
		} else if key = c.Key; c.IsMain {
			err = fault.New(project.CodeMainCheckout, "%s is the main checkout, not an issue", name).WithHint("Give an issue's key")
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (a *app) drive(ctx context.Context, p *project.Project, prepared *runner.Run) error {
	view := wording.NewRunView(a.ui)
	caller := op.Unattended()
	caller.Emit = view.Tell
	reports, err := prepared.Drive(ctx, history.Of(p.Repo).Recording(caller))
	view.Summarise(reports)
	switch {
	case ctx.Err() != nil:
		return fault.New(fault.Interrupted, "Interrupted. The agents go on working").WithHint("Run the same command again to take the issues up where they are")
	case err != nil:
		return err
	}
	if err := a.emit(reports, nil); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, func(r project.Report) bool { return r.Run.Parked() }) {
		return exitCode(exitParked)
	}
	return nil
}
