package doctor

import (
	"context"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/run"
)

// checkMise is silent for a project that does not use mise.
func checkMise(main string) doctor.Check {
	const name = "mise"
	return func(ctx context.Context) []doctor.Result {
		if main == "" {
			return nil
		}
		switch used, trusted := hooks.MiseTrust(ctx, main); {
		case !used:
			return nil
		case !trusted:
			return []doctor.Result{warned(name, "The main checkout's config is not trusted, so no worktree's will be", "Read it, then run: mise trust -C "+run.Quote(main))}
		}
		return []doctor.Result{passed(name, "The main checkout's config is trusted")}
	}
}
