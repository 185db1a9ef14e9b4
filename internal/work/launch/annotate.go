package launch

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/port"
)

// annotate shows the ports among vars, and a failed setup, in the backend's
// sidebar. It is decoration, so it fails nothing.
func annotate(ctx context.Context, backend port.Backend, dir hooks.StateDir, ref port.Ref, vars []string) {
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
	// If setup ends meanwhile, this may overwrite the launcher's newer annotation. So it repeats until the
	// state holds still.
	var shown hooks.SetupState
	for shown != dir.Setup().State {
		shown = dir.Setup().State
		values := map[string]string{"ports": strings.Join(reserved, " "), "setup": ""}
		if shown == hooks.SetupFailed {
			values["setup"] = "setup failed"
		}
		_ = annotator.Annotate(ctx, ref, values)
	}
}
