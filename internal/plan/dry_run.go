package plan

import "context"

type dryRunKey struct{}

// DryRun is a context in which RunUnlessDry lists steps in place of running them.
func DryRun(ctx context.Context) context.Context {
	return context.WithValue(ctx, dryRunKey{}, new(Plan))
}

// IsDryRun reports whether ctx comes from DryRun.
func IsDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey{}) != nil }

// RunUnlessDry is for steps that the rest of a plan depends on, such as a question
// or a fetch. A dry run lists them ahead of that plan, and does not run them.
func (p Plan) RunUnlessDry(ctx context.Context) error {
	if listed, dry := ctx.Value(dryRunKey{}).(*Plan); dry {
		listed.Append(p)
		return nil
	}
	return p.Run(ctx)
}

// TakeListed gives the steps that a dry run has listed since the last call.
func TakeListed(ctx context.Context) Plan {
	listed, dry := ctx.Value(dryRunKey{}).(*Plan)
	if !dry {
		return nil
	}
	taken := *listed
	*listed = nil
	return taken
}
