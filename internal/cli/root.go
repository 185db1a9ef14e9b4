// Package cli is iw's commands. Each parses its arguments, calls one operation
// from under internal/work, and prints the result.
package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/bridge"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/ui"
)

// Main runs one command, and returns the exit code.
func Main(args []string, wiring Wiring) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a := newApp(wiring)
	ctx = store.WithWaitNotice(ctx, a.ui.Note)
	root := a.root()
	if filepath.Base(os.Args[0]) == bridge.HerdrName {
		return a.exit(root, bridge.ActAsHerdr(ctx, args))
	}
	if slices.Contains(args, cobra.ShellCompRequestCmd) || slices.Contains(args, cobra.ShellCompNoDescRequestCmd) {
		a.wireCompletion(root)
	}
	if program, found := findExtension(root, args); found {
		return a.exit(root, runExtension(ctx, a, program))
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.parsed {
		// The error may have come before the flag was read.
		flags := args
		if end := slices.Index(args, "--"); end >= 0 {
			flags = args[:end]
		}
		a.ui.JSON = slices.Contains(flags, "--json")
		err = usageError(cmd, withNearCommands(cmd, err))
	}
	return a.exit(cmd, err)
}

// Tree is the commands, for generating their reference.
func Tree() *cobra.Command { return newApp(Wiring{}).root() }

func newApp(wiring Wiring) *app {
	return &app{wiring: wiring, ui: ui.Standard()}
}

// The groups of commands in the help.
const (
	groupBasics = "basics"
	groupIssues = "issues"
	groupHosted = "hosted"
	groupAgents = "agents"
	groupSetup  = "setup"
)

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "iw",
		Short: "One git worktree and one terminal workspace for each issue",
		Long:  "iw gives each issue its own git worktree and its own workspace, in tmux or in herdr,\nwhichever you are in.",
		Example: `  iw start SHOP-12
  iw open SHOP-12
  iw rm SHOP-12`,
		Version:       a.version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// cobra would suggest every two-letter command for any two letters, so withNearCommands does this instead.
		DisableSuggestions: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			a.parsed = true
			if a.verbose {
				ctx := run.WithTrace(cmd.Context(), a.ui.Err)
				ctx = plan.WithObserver(ctx, func(line string) { a.ui.Note("step: %s", line) })
				cmd.SetContext(ctx)
			}
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.backendName, "backend", "", a.wiring.backendUsage())
	flags.StringVarP(&a.dir, "directory", "C", "", "run as if started in `DIR`")
	flags.BoolVar(&a.ui.JSON, "json", false, "print one JSON value, and ask nothing")
	flags.BoolVar(&a.verbose, "verbose", false, "show each step that iw takes, and each program that it runs")

	cobra.EnableCommandSorting = false
	add := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	add(groupBasics, "The basics, which need no configuration:",
		startCommand(a),
		openCommand(a),
		listCommand(a),
		closeCommand(a),
		rmCommand(a),
		undoCommand(a),
	)
	add(groupIssues, "More for daily work:",
		statusCommand(a),
		diffCommand(a),
		dashCommand(a),
		logCommand(a),
		pathCommand(a),
		envCommand(a),
		paneCommand(a),
		execCommand(a),
		checkCommand(a),
		syncCommand(a),
		renameCommand(a),
		mergeCommand(a),
		pruneCommand(a),
		trashCommand(a),
	)
	add(groupHosted, "If you use a tracker or pull requests:",
		issueCommand(a),
		prCommand(a),
	)
	add(groupAgents, "If you use coding agents:",
		sendCommand(a),
		answerCommand(a),
		waitCommand(a),
		readCommand(a),
		summaryCommand(a),
		runCommand(a),
		skillCommand(a),
		agentCommand(a),
		bridgeCommand(a),
	)
	add(groupSetup, "Set up:",
		initCommand(a),
		trustCommand(a),
		warmCommand(a),
		doctorCommand(a),
		completionCommand(a),
		versionCommand(a),
	)
	root.SetHelpCommandGroupID(groupSetup)
	root.AddCommand(launchCommand(a), stubCommand(), superviseCommand(a), deliverCommand(a), sweepCommand(a), titlesCommand(a), refillCommand(a), leaveCommand(a))
	return root
}
