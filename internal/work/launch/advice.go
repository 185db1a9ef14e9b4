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

// awaitAgents waits for new agents to come up, for a user who does not go to their workspaces. It warns if
// one stops at a dialog, or if iw has bypassed an alias or function of the user's shell. It gives an error
// for each checkout whose agent has died.
func awaitAgents(ctx context.Context, launches []*Launch) (died map[*project.Checkout]error) {
	var checkouts []*project.Checkout
	var programs []string
	for _, l := range launches {
		if l.queued == nil || l.queued.Agent == "" || l.options.Restoring {
			continue
		}
		cfg := l.project.Config
		name := l.queued.Agent
		if l.options.staysAway() {
			checkouts = append(checkouts, l.Checkout)
		}
		if cfg.Kinds.Has(name) && cfg.Agents[name].Run == "" && !slices.Contains(programs, name) {
			programs = append(programs, name)
		}
	}
	definitions := make([]string, len(programs))
	var asking sync.WaitGroup
	for n, program := range programs {
		asking.Go(func() { definitions[n] = shellDefinition(ctx, program) })
	}
	if len(checkouts) > 0 {
		died = talk.AwaitStart(ctx, launches[0].callers, launches[0].caller, checkouts)
	}
	asking.Wait()
	for n, program := range programs {
		if definitions[n] != "" {
			launches[0].caller.Warn("Your shell has %s named %s, which iw bypasses: it runs the program itself. Put what that does in agents.%[2]s.run", definitions[n], program)
		}
	}
	return died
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

// promptIgnored is the event of a prompt that has no action, with the agents that could have taken it.
func (l *Launch) promptIgnored() PromptIgnored {
	ignored := PromptIgnored{Key: l.Checkout.Key}
	if !l.options.NoHooks {
		ignored.Kinds = l.project.Config.Kinds.Kinds()
	}
	for _, kind := range ignored.Kinds {
		if _, found := run.LookPath(kind); found {
			ignored.Installed = append(ignored.Installed, kind)
		}
	}
	return ignored
}
