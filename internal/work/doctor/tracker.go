package doctor

import (
	"context"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// checkTracker contacts nothing. It only warns, since most commands need no tracker.
func checkTracker(p *project.Project) doctor.Check {
	const name = "Tracker"
	return func(ctx context.Context) []doctor.Result {
		if p.Config.Tracker.Type == "" {
			return nil
		}
		t, err := hosting.FindTracker(ctx, p)
		if err == nil {
			err = t.Ready(ctx)
		}
		if err != nil {
			return []doctor.Result{warned(name, ui.OneLine(err.Error()), fault.From(err).Hint)}
		}
		return []doctor.Result{passed(name, "%s at %s; 'iw issue list' tries the login", t.Type, t.Site.Host)}
	}
}
