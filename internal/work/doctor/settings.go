package doctor

import (
	"context"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// checkSettings lists the backend's settings and plugins that affect workspaces.
// checkBackend reports a backend that is down.
func checkSettings(connect project.Connect, configured string) doctor.Check {
	return func(ctx context.Context) []doctor.Result {
		backend, choice, err := connect(configured)
		reviewer, reviews := backend.(port.Reviewer)
		if err != nil || !reviews {
			return nil
		}
		settings, _ := reviewer.Review(ctx)
		name := choice.Name + " settings"
		var results []doctor.Result
		for _, setting := range settings {
			detail := setting.Name + ": " + setting.Effect
			if setting.Remedy == "" {
				results = append(results, passed(name, "%s", detail))
			} else {
				results = append(results, warned(name, detail, setting.Remedy))
			}
		}
		return results
	}
}
