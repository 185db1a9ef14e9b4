package start

import (
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/source"
	"github.com/iterative-works/iw/port"
)

// Batch is what the starts or the opens of one command share, such as each remote's
// answer. With Options.Batch, Start and Open return once the jobs are posted, so that
// the issues' setups run side by side. The caller then calls Finish.
type Batch struct {
	project *project.Project
	sources *source.Finder
	// workspaces are all that the backend has, if listed is set.
	workspaces []port.Workspace
	listed     bool
	// started are the tracker's keys of the new issues, whose titles are to be fetched.
	started  []string
	launches []*launch.Launch
}

// NewBatch asks nothing yet.
func NewBatch(p *project.Project, caller *op.Caller, opts Options) *Batch {
	return &Batch{project: p, sources: source.NewFinder(p.Repo, caller, opts.NoFetch)}
}

// ListWorkspaces asks the backend once, which saves each of many starts a request.
func (b *Batch) ListWorkspaces(ctx context.Context) {
	all, err := project.Workspaces(ctx, b.project.Backend)
	b.workspaces = all
	b.listed = err == nil
}

// rulesOut reports whether the workspace is known to be absent.
func (b *Batch) rulesOut(ref port.Ref) bool {
	_, err := port.Resolve(b.workspaces, ref)
	return b.listed && errors.Is(err, port.ErrNotFound)
}

// Outcome is the report and the error that Start or Open would have given without a Batch.
type Outcome struct {
	Report project.Report
	Err    error
}

// Finish takes the user to the first workspace, and waits for the jobs of all. It gives
// one outcome for each start or open that has run without an error, in order.
func (b *Batch) Finish(ctx context.Context) []Outcome {
	hosting.FetchTitlesLater(ctx, b.project, b.started)
	var outcomes []Outcome
	for n, err := range launch.FinishAll(ctx, b.launches) {
		outcomes = append(outcomes, Outcome{Report: b.launches[n].Report(), Err: err})
	}
	return outcomes
}
