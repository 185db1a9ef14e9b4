package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/port"
)

func waitCommand(a *app) *cobra.Command {
	var (
		opts  waitOptions
		until []string
	)
	states := []string{"idle", "working", "blocked", "exited"}
	cmd := &cobra.Command{
		Use:   "wait KEY...",
		Short: "Wait for issues' agents to finish",
		Long: `Waits until each agent is idle after its last message, through setup and launch if need be.
It exits with 0 on the state asked for, 3 if an agent is blocked, 4 if it has exited, 124 on
a timeout, and 1 if the turn failed or was cut short, or if there is no agent whose state iw can tell.
The key of a set of attempts stands for all of them.`,
		Example: `  iw wait SHOP-12
  iw wait 12 13 14 --any --timeout 30m
  iw wait SHOP-12 --until blocked,exited`,
		Args: func(cmd *cobra.Command, args []string) error {
			for _, state := range until {
				if !slices.Contains(states, state) {
					return fmt.Errorf("cannot wait for '%s': use %s", state, strings.Join(states, ", "))
				}
				opts.Until = append(opts.Until, port.AgentState(state))
			}
			return keys(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.PrintsReport = a.ui.JSON
			return a.finish(a.wait(cmd.Context(), args, opts))
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&until, "until", nil, "wait for `STATE`, even if the agent asks a question first: idle, working, blocked or exited, or a list")
	addAgentFlag(cmd, &opts.Agent)
	flags.BoolVar(&opts.any, "any", false, "stop waiting as soon as one of the agents is done")
	flags.Var(&opts.timeout, "timeout", timeoutUsage)
	_ = cmd.RegisterFlagCompletionFunc("until", cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func addAgentFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "agent", "", "address the agent `NAME`, where an issue has several")
}

type waitOptions struct {
	talk.WaitRequest
	any     bool
	timeout timeout
}

// waitGroup is the issues to wait for in one repository.
type waitGroup struct {
	project *project.Project
	issues  []*project.Checkout
	// positions has each issue's place among the reports.
	positions []int
}

// wait waits in all the keys' repositories at the same time, and gives a report for each issue.
func (a *app) wait(ctx context.Context, keys []string, opts waitOptions) ([]project.Report, error) {
	ctx, cancel := opts.timeout.limit(ctx)
	defer cancel()
	waiting, callOff := context.WithCancel(ctx)
	defer callOff()
	var reports []project.Report
	groups := map[string]*waitGroup{}
	for _, key := range keys {
		p, name, err := a.projectOfKey(ctx, key)
		if err != nil {
			return nil, err
		}
		p, name = a.whole(ctx, p, name)
		issues, _, err := p.FindSet(ctx, name)
		if err != nil {
			reports = append(reports, p.Failure(name, err))
		}
		for _, issue := range issues {
			if issue.Missing {
				reports = append(reports, p.Failure(issue.Key, project.Absence(p, issue)))
				continue
			}
			group := cmp.Or(groups[p.Repo.Common], &waitGroup{project: p})
			group.issues = append(group.issues, issue)
			group.positions = append(group.positions, len(reports))
			groups[p.Repo.Common] = group
			reports = append(reports, project.Report{})
		}
	}
	if opts.any && slices.ContainsFunc(reports, func(r project.Report) bool { return r.Error != nil }) {
		callOff()
	}

	var mu sync.Mutex
	reached := false
	ended := func(position int, report project.Report, err error) {
		mu.Lock()
		defer mu.Unlock()
		calledOff := errors.Is(err, context.Canceled) && ctx.Err() == nil
		if !calledOff {
			report.Error = fault.From(err)
		}
		reports[position] = report
		if err == nil {
			reached = true
			a.words().Reached(report)
		}
		// A timeout reaches the other repositories by itself.
		if opts.any && ctx.Err() == nil {
			callOff()
		}
	}
	var running sync.WaitGroup
	for _, group := range groups {
		running.Go(func() {
			talk.WaitEach(waiting, group.project, a.caller(), group.issues, opts.WaitRequest, func(n int, report project.Report, err error) {
				ended(group.positions[n], report, err)
			})
		})
	}
	running.Wait()

	// With --any, one agent that has come to the state makes the whole wait a success.
	if opts.any && reached {
		for _, group := range groups {
			for _, position := range group.positions {
				reports[position].Error = nil
			}
		}
	}
	return reports, nil
}

const timeoutUsage = "give up after `DURATION`, such as 90s or 10m, and exit with 124"

// timeout is a flag for a duration. As for timeout(1), a bare number is seconds
// and zero is no limit.
type timeout time.Duration

// limit ends the context after the timeout.
func (t *timeout) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if *t == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(*t))
}

func (t *timeout) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit < 0 {
		return errors.New("use a duration such as 90s or 10m")
	}
	*t = timeout(limit)
	return nil
}

func (t *timeout) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (*timeout) Type() string { return "duration" }
