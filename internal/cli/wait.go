package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/port"
)

func waitCommand(a *app) *cobra.Command {
	var (
		opts  talk.WaitOptions
		until []string
	)
	states := []string{"idle", "working", "blocked", "exited"}
	cmd := &cobra.Command{
		Use:   "wait KEY...",
		Short: "Wait for issues' agents to finish",
		Long: `Waits until each agent is idle after its last message, through setup and launch if need be.
It exits with 0 on the state asked for, 3 if an agent is blocked, 4 if it has exited, 124 on
a timeout, and 1 if the turn failed, there is no agent, or no state will come.`,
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
			groups, err := a.groupByProject(cmd.Context(), args)
			if err != nil {
				return err
			}
			return a.finish(talk.WaitAcross(cmd.Context(), groups, a.caller(), opts), nil)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&until, "until", nil, "wait for `STATE` in place of idle: working, blocked or exited, or a list")
	flags.BoolVar(&opts.Any, "any", false, "end with the first agent whose wait ends")
	flags.Var((*timeout)(&opts.Timeout), "timeout", timeoutUsage)
	_ = cmd.RegisterFlagCompletionFunc("until", cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

const timeoutUsage = "give up after `DURATION`, such as 90s or 10m, and exit with 124"

// timeout is a flag for a duration. As for timeout(1), a bare number is seconds
// and zero is no limit.
type timeout time.Duration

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
