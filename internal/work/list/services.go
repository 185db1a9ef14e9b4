package list

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/ui"
)

// Hosted is what the tracker and the forge last said of a checkout.
type Hosted struct {
	Title *string        `json:"title"`
	PR    *cache.Summary `json:"pr"`
}

// addHosted reads each project's cache once.
func addHosted(rows []Row) {
	caches := map[*project.Project]cache.Cache{}
	for n := range rows {
		row := &rows[n]
		known, read := caches[row.project]
		if !read {
			known = cache.Read(row.project.Repo)
			caches[row.project] = known
		}
		if title := row.checkout.Title(known); title != "" {
			row.Title = &title
		}
		if pull, found := known.Pulls[row.checkout.Branch]; found {
			row.PR = &pull.Summary
		}
	}
}

// AskServices renews each project's pull requests and missing titles. It warns of
// a failure, since what is stored can still be shown.
func (o *Overview) AskServices(ctx context.Context, caller *op.Caller) {
	projects, _ := o.projects(ctx) // List reports the same problems
	for _, p := range projects {
		checkouts, _ := p.Checkouts(ctx)
		var keys []string
		for _, c := range checkouts {
			keys = append(keys, c.TrackerKey())
		}
		err := askServices(ctx, p, caller, hosting.Untitled(p, keys))
		if !o.All || !fault.Is(err, hosting.CodeNoForge) {
			warnStale(ctx, caller, p, err)
		}
	}
	rows, _ := o.scan(ctx)
	askOtherForges(ctx, caller, projects, rows)
}

// askOtherForges covers the repositories of the rows' leads and members that have not been asked.
func askOtherForges(ctx context.Context, caller *op.Caller, asked []*project.Project, rows []Row) {
	for _, row := range withMembers(rows) {
		if slices.ContainsFunc(asked, func(p *project.Project) bool { return p.Repo.Common == row.project.Repo.Common }) {
			continue
		}
		asked = append(asked, row.project)
		if err := hosting.Refresh(ctx, row.project, caller); !fault.Is(err, hosting.CodeNoForge) {
			warnStale(ctx, caller, row.project, err)
		}
	}
}

// AskServicesAbout is AskServices for one checkout, whose title it renews even if it is known.
func AskServicesAbout(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout) {
	warnStale(ctx, caller, p, askServices(ctx, p, caller, []string{c.TrackerKey()}))
	askOtherForges(ctx, caller, []*project.Project{p}, []Row{rowOf(ctx, p, c)})
}

// askServices refreshes the pull requests and the titles. It is no error if the project has only a forge,
// or only a tracker.
func askServices(ctx context.Context, p *project.Project, caller *op.Caller, keysToTitle []string) error {
	forgeErr := hosting.Refresh(ctx, p, caller)
	if forgeErr != nil && !fault.Is(forgeErr, hosting.CodeNoForge) {
		return forgeErr
	}
	err := hosting.FetchTitles(ctx, p, caller, keysToTitle...)
	if fault.Is(err, tracker.CodeNotConfigured) {
		return forgeErr
	}
	return err
}

func warnStale(ctx context.Context, caller *op.Caller, p *project.Project, err error) {
	if err != nil && ctx.Err() == nil {
		caller.Warn("%s was not refreshed: %s\n%s", p.Name(), err, fault.From(err).Hint)
	}
}

// AskForgesEvery asks the forges that no iw has asked within the interval. It may
// run beside Refresh, and Rows reports its failures.
func (o *Overview) AskForgesEvery(ctx context.Context, interval time.Duration) {
	rows, _ := o.Rows()
	done := map[*project.Project]bool{}
	var problems []error
	for _, row := range withMembers(rows) {
		if done[row.project] {
			continue
		}
		done[row.project] = true
		p, err := o.Project(ctx, row)
		if err == nil {
			err = hosting.RefreshInPassing(ctx, p, interval)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("pull requests of %s are not refreshed: %s", row.Project, ui.FirstLine(err)))
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.forgeProblems = problems
}
