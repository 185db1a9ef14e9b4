package launch

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/talk"
)

// adviseOnAgents tells a user who stays behind what the new agents will not: that a
// dialog is in the way, or that their shell would have started one otherwise.
func (l *Launcher) adviseOnAgents(ctx context.Context, results []*Result) {
	cfg := l.Project.Config
	var checkouts []*project.Checkout
	var programs []string
	for _, r := range results {
		if !r.ready() || r.agent == "" || l.Restoring {
			continue
		}
		if kind := l.kindOf(r.agent); cfg.Kinds.Of(kind).Screen.Exist() && (l.Options.Prompt != nil || l.Options.NoFocus) {
			checkouts = append(checkouts, r.Checkout)
		}
		if cfg.Kinds.Has(r.agent) && cfg.Agents[r.agent].Run == "" && !slices.Contains(programs, r.agent) {
			programs = append(programs, r.agent)
		}
	}
	definitions := make([]string, len(programs))
	var asking sync.WaitGroup
	for n, program := range programs {
		asking.Go(func() { definitions[n] = shellDefinition(ctx, program) })
	}
	if len(checkouts) > 0 {
		talk.WarnOfDialogs(ctx, l.Project, l.Caller, checkouts)
	}
	asking.Wait()
	for n, program := range programs {
		if definitions[n] != "" {
			l.Caller.Warn("Your shell has %s named %s, which iw bypasses: it runs the program itself. Put what that does in agents.%[2]s.run", definitions[n], program)
		}
	}
}

// shellDefinition is "an alias" or "a function" if the user's shell defines the name
// as one, and otherwise empty. The name must be plain, since the shell reads it.
func shellDefinition(ctx context.Context, name string) string {
	shell := os.Getenv("SHELL")
	if shell == "" || !run.Plain(name) {
		return ""
	}
	ask := "type " + name
	if strings.HasSuffix(shell, "csh") {
		ask = "which " + name
	}
	// A session of its own keeps an interactive shell away from the user's terminal.
	cmd := run.Cmd{Name: shell, Args: []string{"-i", "-c", ask}, Env: run.With(os.Environ(), "LC_ALL=C"), Session: true, Timeout: 5 * time.Second}
	said, _ := cmd.Output(ctx) // it fails for a name that it does not know
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + `:?\s+(?:is )?(?:an? )?(?:shell )?(alias|function)`).FindSubmatch(said)
	if found == nil {
		return ""
	}
	return map[string]string{"alias": "an alias", "function": "a function"}[string(found[1])]
}

// sayHowToChooseAnAgent follows the warning for a prompt that has no action.
func (l *Launcher) sayHowToChooseAnAgent(key string) {
	kinds := l.Project.Config.Kinds.Kinds()
	installed := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool {
		_, found := run.LookPath(kind)
		return !found
	})
	if len(installed) == 0 {
		l.Caller.Console.Note("None of %s is installed. Install one and give --agent NAME, or set hooks.action in your config", strings.Join(kinds, ", "))
		return
	}
	l.Caller.Console.Note("Installed agents: %s. Choose one with 'iw open %s --agent %s --prompt TEXT', or for good with 'agent = %[3]s' in your config",
		strings.Join(installed, ", "), key, installed[0])
}
