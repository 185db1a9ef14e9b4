package group

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/check"
)

// Check is iw check for each part that has a check.
func (i *Issue) Check(ctx context.Context) (Results[check.Result], error) {
	results := Each(ctx, i, func(part project.Part, caller *op.Caller) (*check.Result, error) {
		if !check.Configured(part.Project) {
			return nil, Skip("it has no hooks.check")
		}
		result, err := check.Check(ctx, part.Project, caller, part.Checkout)
		if fault.Is(err, check.CodeFailed) {
			return &result, err
		}
		return unless(result, err)
	})
	if slices.ContainsFunc(results.Repos, func(r Result[check.Result]) bool { return r.Skipped == "" }) {
		return results, nil
	}
	return results, fault.New(check.CodeNotConfigured, "%s has no check to run", i.key()).
		WithHint(`Add one to a repository's %s, such as: hooks.check = ["npm test"]`, config.ProjectFile)
}
