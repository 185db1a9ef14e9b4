package work

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/port"
)

// annotate shows the ports among vars, and a failed setup, in the backend's
// sidebar. It is decoration, so it fails nothing.
func annotate(ctx context.Context, backend port.Backend, site hooks.Site, ref port.Ref, vars []string) {
	annotator, ok := backend.(port.Annotator)
	if !ok {
		return
	}
	var reserved []string
	for _, entry := range vars {
		if rest, ok := strings.CutPrefix(entry, "IW_PORT_"); ok {
			reserved = append(reserved, strings.ToLower(strings.Replace(rest, "=", ":", 1)))
		}
	}
	// Setup may end while this is on its way, and its launcher's word be overwritten.
	for shown := hooks.SetupState(""); shown != site.Setup().State; {
		shown = site.Setup().State
		values := map[string]string{"ports": strings.Join(reserved, " "), "setup": ""}
		if shown == hooks.SetupFailed {
			values["setup"] = "setup failed"
		}
		_ = annotator.Annotate(ctx, ref, values)
	}
}

// RunJob is the launcher of a posted job, in the workspace's pane.
func RunJob(ctx context.Context, backend port.Backend, site hooks.Site, slot, stub string) error {
	return site.Launch(ctx, slot, stub, func(job hooks.Job) {
		annotate(context.WithoutCancel(ctx), backend, site, job.Ref, job.Env)
	})
}
