package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/talk"
)

func readCommand(a *app) *cobra.Command {
	var (
		opts           talk.ReadRequest
		follow, answer bool
	)
	cmd := &cobra.Command{
		Use:   "read KEY",
		Short: "Show what an issue's agent has on its screen",
		Long:  "Prints the end of the agent's pane, or of the first pane if there is no agent. It types\nnothing, and moves nobody's focus.",
		Example: `  iw read SHOP-12
  iw read SHOP-12 --answer
  iw read SHOP-12 --pane dev --lines 200 --follow`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case opts.Lines < 1:
				return errors.New("--lines needs a number from 1 up")
			case answer && (follow || cmd.Flags().Changed("pane") || cmd.Flags().Changed("lines")):
				return errors.New("--answer takes no --follow, no --pane and no --lines")
			case cmd.Flags().Changed("pane") && opts.Pane == "":
				return errors.New("--pane needs a name")
			case opts.Pane != "" && opts.Agent != "":
				return errors.New("--pane and --agent cannot both be given")
			case follow && a.ui.JSON:
				return errors.New("--follow and --json cannot both be given")
			}
			return keyThen(cobra.ExactArgs(1))(cmd, args)
		},
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			issue, err := p.Find(ctx, args[0])
			if err != nil {
				return err
			}
			if follow {
				return talk.Follow(ctx, p, a.caller(), issue, opts)
			}
			var screen talk.Screen
			if answer {
				screen, err = talk.ReadAnswer(ctx, p, a.caller(), issue, opts.Agent)
			} else {
				screen, err = talk.Read(ctx, p, issue, opts)
			}
			if err != nil {
				return err
			}
			if screen.HasQuestion || a.ui.JSON {
				a.noteQuestion(ctx, issue, screen.Agent)
			}
			if screen.Text != "" {
				a.ui.Say("%s", screen.Text)
			}
			return a.emit(screen, nil)
		}),
	}
	addAgentFlag(cmd, &opts.Agent)
	cmd.Flags().IntVarP(&opts.Lines, "lines", "n", 50, "show the last `N` lines")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new lines, until the agent exits")
	cmd.Flags().BoolVar(&answer, "answer", false, "print the agent's last answer, whole and as text")
	cmd.Flags().StringVar(&opts.Pane, "pane", "", "read the pane `NAME` in place of the agent's")
	return cmd
}
