package consent

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/ui"
)

// CodeUntrusted is something that was not run because the user has not agreed to it.
const CodeUntrusted fault.Code = "untrusted"

// Gate stands between a project's guarded settings and their use.
type Gate struct {
	// Repo is the common git folder, and Project is what the user calls it.
	Repo, Project string
	Config        *config.Effective
	Console       *ui.Console
}

// Require puts the guarded settings in force if one of them is in scopes. It asks
// for consent on a terminal, and fails elsewhere.
func (g Gate) Require(ctx context.Context, scopes ...config.Scope) error {
	question, err := g.question(scopes)
	if err != nil {
		return err
	}
	return question.Run(ctx)
}

// Settle is Require, unless this is a dry run. That asks and stores nothing: it
// goes on as after a yes, and gets the question as the start of its plan.
func (g Gate) Settle(ctx context.Context, dryRun bool, scopes ...config.Scope) (plan.Plan, error) {
	if !dryRun {
		return nil, g.Require(ctx, scopes...)
	}
	question, err := g.question(scopes)
	if len(question) > 0 {
		g.Config.Allow()
	}
	return question, err
}

// question is empty if the scopes need no consent.
func (g Gate) question(scopes []config.Scope) (plan.Plan, error) {
	if !g.Config.Withholds(scopes...) {
		return nil, nil
	}
	given, err := Given(g.Repo, g.Config.Guarded)
	if err != nil {
		return nil, err
	}
	if given {
		g.Config.Allow()
		return nil, nil
	}
	if !g.Console.Interactive() {
		return nil, refusal("This project's settings need your consent:\n" + describe(g.Config.Guarded))
	}
	var question plan.Plan
	question.Add(g.obtain, "ask for consent to the project's settings")
	return question, nil
}

func (g Gate) obtain(ctx context.Context) error {
	agreed, err := g.ask(ctx)
	if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return err
	}
	if !agreed {
		return refusal("The project's settings were not allowed, and nothing was changed")
	}
	return g.give(ctx)
}

func (g Gate) ask(ctx context.Context) (bool, error) {
	g.Console.Say("%s's .iw/config.conf wants to run or set:\n%s", g.Project, describe(g.Config.Guarded))
	return g.Console.Confirm(ctx, "Allow this?")
}

func (g Gate) give(ctx context.Context) error {
	if err := Give(ctx, g.Repo, g.Config.Guarded); err != nil {
		return err
	}
	g.Config.Allow()
	return nil
}

func refusal(message string) error {
	return fault.New(CodeUntrusted, "%s", message).WithHint("Run 'iw trust' to allow them, or add --no-hooks to go without")
}

// describe shows settings in full. A value that could hide part of itself, or
// pass for several, is quoted.
func describe(settings []config.Setting) string {
	var lines []string
	for _, s := range settings {
		for _, value := range s.Values {
			if strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
				value = strconv.Quote(value)
			}
			lines = append(lines, "  "+s.Key+": "+value)
		}
		if len(s.Values) == 0 {
			lines = append(lines, "  "+s.Key+": (empty)")
		}
	}
	return strings.Join(lines, "\n")
}
