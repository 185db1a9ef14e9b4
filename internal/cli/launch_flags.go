package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/work/start"
)

// launchFlags are those that start and open share.
type launchFlags struct {
	cmd                *cobra.Command
	opts               *start.Options
	prompt, promptFile string
}

func addLaunchFlags(cmd *cobra.Command, opts *start.Options) *launchFlags {
	f := &launchFlags{cmd: cmd, opts: opts}
	flags := cmd.Flags()
	flags.StringVar(&f.prompt, "prompt", "", "run the action with `TEXT` as its prompt, and stay where you are")
	flags.StringVar(&f.promptFile, "prompt-file", "", "take the prompt from `FILE`; - is stdin")
	flags.BoolVar(&f.opts.FromIssue, "from-issue", false, "use the issue's title, text and link as the prompt; --prompt is added after them")
	flags.StringVar(&f.opts.Agent, "agent", "", "run the agent `NAME` as the action, with or without a prompt")
	flags.BoolVar(&f.opts.NoFocus, "no-focus", false, "stay where you are")
	flags.BoolVar(&f.opts.Wait, "wait", false, "wait for setup to end, and exit with 1 if it failed")
	flags.BoolVar(&f.opts.NoHooks, "no-hooks", false, "run none of the configured hooks or panes")
	flags.BoolVarP(&f.opts.Yes, "yes", "y", false, "trust a pull request's code: copy your files there, and run hooks, panes and agents")
	return f
}

// launchOptions are the options as the flags have set them, with the prompt read.
func (a *app) launchOptions(ctx context.Context, f *launchFlags) (start.Options, error) {
	opts := *f.opts
	flags := f.cmd.Flags()
	var err error
	inline := flags.Changed("prompt")
	file := flags.Changed("prompt-file")
	switch {
	case inline && file:
		err = fault.New(fault.Usage, "--prompt and --prompt-file cannot both be given").WithHint("Drop one of them")
	case flags.Changed("agent") && opts.Agent == "":
		err = fault.New(fault.Usage, "--agent needs a name").WithHint("Name an agent, or drop the flag")
	case inline:
		opts.Prompt = append([]byte{}, f.prompt...)
	case file:
		opts.Prompt, err = a.readText(ctx, f.promptFile)
	}
	return opts, err
}

// readText reads a file, or stdin for "-", to one byte past the largest prompt.
func (a *app) readText(ctx context.Context, name string) ([]byte, error) {
	type result struct {
		text []byte
		err  error
	}
	read := make(chan result, 1)
	go func() { // a terminal or a pipe may never end, and Ctrl-C must still work
		file := a.ui.Files.In
		if name != "-" {
			var err error
			if file, err = os.Open(paths.From(a.dir, name)); err != nil {
				read <- result{err: err}
				return
			}
			defer file.Close()
		}
		text, err := io.ReadAll(io.LimitReader(file, hooks.MaxPrompt+1))
		read <- result{text, err}
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case r := <-read:
		if r.err != nil {
			return nil, fault.New(fault.Usage, "Cannot read the text: %w", r.err).WithHint("Name a readable file, or - for stdin")
		}
		return r.text, hooks.RefuseUTF16(r.text)
	}
}
