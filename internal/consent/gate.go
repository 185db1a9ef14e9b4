package consent

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/ui"
)

// CodeUntrusted is something that was not run because the user has not agreed to it.
const CodeUntrusted fault.Code = "untrusted"

// Gate obtains the user's consent before a project's guarded settings are used.
type Gate struct {
	// Repo is the common git folder, and Project is what the user calls it.
	Repo, Project string
	Config        *config.Effective
	Caller        *op.Caller
	// Derived are settings that the caller has worked out, such as the host that
	// would get a token. Each is agreed by itself, and asked for when a scope has its key.
	Derived []config.Setting

	essential bool
}

// Essential returns the gate for a command that cannot run without the settings. Its refusal does not suggest
// --no-hooks.
func (g Gate) Essential() Gate {
	g.essential = true
	return g
}

// Require puts the guarded settings in force if one of them is in scopes. It asks
// for consent on a terminal, and fails elsewhere. A dry run asks and stores nothing:
// it lists the question, and goes on as after a yes.
func (g Gate) Require(ctx context.Context, scopes ...config.Scope) error {
	r, err := g.pending(scopes)
	if err != nil || len(r.settings()) == 0 {
		return err
	}
	if !g.Caller.Interactive() {
		return g.refusal(r, "This project's settings need your consent:\n"+Describe(r.settings()))
	}
	var question plan.Plan
	question.Add(func(ctx context.Context) error { return g.obtain(ctx, r) }, "ask for consent to the project's settings")
	if err := question.RunUnlessDry(ctx); err != nil {
		return err
	}
	if len(r.guarded) > 0 {
		g.Config.Allow()
	}
	return nil
}

// request is what one question is about: the whole file or none of it, and derived settings.
type request struct{ guarded, derived []config.Setting }

func (r request) settings() []config.Setting { return slices.Concat(r.guarded, r.derived) }

// pending is what the scopes need and the user has not agreed to.
func (g Gate) pending(scopes []config.Scope) (request, error) {
	var r request
	if g.Config.Withholds(scopes...) {
		agreed, err := Agreed(g.Repo, g.Config.Guarded)
		if err != nil {
			return r, err
		}
		g.Config.AllowOnly(agreed)
	}
	if g.Config.Withholds(scopes...) {
		r.guarded = g.Config.Guarded
	}
	for _, setting := range g.Derived {
		if !slices.ContainsFunc(scopes, func(scope config.Scope) bool { return scope.Overlaps(setting.Key) }) {
			continue
		}
		given, err := GivenDerived(g.Repo, setting)
		if err != nil {
			return r, err
		}
		if !given {
			r.derived = append(r.derived, setting)
		}
	}
	return r, nil
}

func (g Gate) obtain(ctx context.Context, r request) error {
	agreed, err := g.ask(ctx, r)
	if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return err
	}
	if !agreed {
		return g.refusal(r, "The project's settings were not allowed, and nothing was changed")
	}
	return Give(ctx, g.Repo, r.guarded, r.derived...)
}

func (g Gate) ask(ctx context.Context, r request) (bool, error) {
	return g.Caller.Confirm(ctx, AllowSettings{Project: g.Project, Settings: r.settings(), OnlyFromFile: len(r.derived) == 0})
}

func (g Gate) refusal(r request, message string) error {
	refused := fault.New(CodeUntrusted, "%s", message)
	if g.essential || len(r.derived) > 0 {
		return refused.WithHint("Run 'iw trust' to allow them")
	}
	return refused.WithHint("Run 'iw trust' to allow them, or add --no-hooks to go without")
}

// Describe shows settings in full. A value that could hide part of itself, or
// pass for several, is quoted.
func Describe(settings []config.Setting) string {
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
