package pulls

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/remove"
)

// Series is what a pull request says of the others of an issue over several repositories.
type Series struct {
	// Lead has the tracker.
	Lead project.Match
	// Pulls are in the order in which they merge.
	Pulls []Link
	// Closes is set for the last to merge.
	Closes bool
}

// Link is one pull request of a Series. The URL is empty until it has been opened.
type Link struct{ Repo, URL string }

// iw keeps the part of a body between these up to date, whatever others do to the rest.
const (
	sectionStart = "<!-- iw: linked pull requests -->"
	sectionEnd   = "<!-- iw: end -->"
)

// section is the part of a body that iw maintains. closing is the text that closes the issue. In all but
// the last pull request it becomes "Part of".
func (s *Series) section(closing string) string {
	if !s.Closes {
		closing = strings.Replace(closing, "Closes", "Part of", 1)
	}
	var list string
	for n, pull := range s.Pulls {
		list += fmt.Sprintf("\n%d. `%s` %s", n+1, pull.Repo, pull.URL)
	}
	if len(s.Pulls) < 2 {
		return paragraphs(sectionStart, closing, sectionEnd)
	}
	return paragraphs(sectionStart, closing, "These pull requests belong together, and merge in this order:"+list, sectionEnd)
}

// withSection puts the section in place of the body's earlier one, or else at its end.
func withSection(body, section string) string {
	before, rest, _ := strings.Cut(body, sectionStart)
	_, after, whole := strings.Cut(rest, sectionEnd)
	if !whole { // somebody has cut into it
		after = rest
	}
	return paragraphs(before, section, after)
}

// Relink brings the section of an open pull request up to date, and changes nothing else.
func Relink(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, series *Series) error {
	_, err := driver.Run(ctx, p, caller, driver.Operation{Key: issue.Key, Plan: func(ctx context.Context) (steps plan.Plan, err error) {
		c := &creation{}
		if c.subject, err = look(ctx, p, caller, issue); err != nil || !c.pr.State.Live() {
			return nil, err
		}
		closing := c.trackedIssueOf(ctx, series.Lead.Project, series.Lead.Checkout).closing
		// One that was opened while the issue had one repository ends with the closing text.
		body := withSection(strings.TrimSuffix(strings.TrimSpace(c.pr.Body), closing), series.section(closing))
		if digestOfBody(body) == digestOfBody(c.pr.Body) {
			return nil, nil
		}
		write := c.edit
		if digestOfBody(c.pr.Body) != c.pr.Done().Body { // it must go on counting as somebody else's
			write = c.update
		}
		steps.Add(func(ctx context.Context) error { return write(ctx, forge.Change{Body: body}) }, "link pull request #%d to the others", c.pr.Number)
		return steps, nil
	}})
	return err
}

// PreparedMerge is one pull request of a Series, which was found fit to be merged.
type PreparedMerge struct {
	part   project.Match
	caller *op.Caller
	req    MergeRequest
	// accepted is as in merging.
	accepted []string
}

// PrepareMerge is the refusals and the questions of Merge, and nothing more. A no is plan.ErrCalledOff.
func PrepareMerge(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req MergeRequest) (*PreparedMerge, error) {
	prepared := &PreparedMerge{part: project.Match{Project: p, Checkout: issue}, caller: caller, req: req}
	if plan.IsDryRun(ctx) { // the plan of its Merge has them all
		return prepared, nil
	}
	m := &merging{req: req}
	agreed := false
	_, err := m.run(ctx, p, caller, remove.TargetOf(issue), func(ctx context.Context) (plan.Plan, error) {
		doubts, err := m.doubtsAhead(ctx)
		return plan.Plan{{Do: func(ctx context.Context) error {
			err := m.confirm(ctx, doubts)
			agreed = err == nil
			return err
		}}}, err
	})
	if err != nil {
		return nil, err
	}
	if !agreed {
		return nil, plan.ErrCalledOff
	}
	prepared.accepted = m.accepted
	return prepared, nil
}

// doubtsAhead are those about which a merge would ask now.
func (m *merging) doubtsAhead(ctx context.Context) (doubts []string, err error) {
	if err := m.awaitSettled(ctx); err != nil {
		return nil, err
	}
	if m.to, err = m.findTarget(ctx); err != nil {
		return nil, err
	}
	if merged, err := m.isAllMerged(ctx, m.to); err != nil || merged || (m.pr.Queued && m.pr.Head == m.tip) {
		return nil, err
	}
	if _, doubts, err = m.inspect(ctx); m.req.Yes {
		return nil, err
	}
	return doubts, err
}

// Merge looks at the pull request afresh, and asks only about what is new. It keeps the worktree.
func (p *PreparedMerge) Merge(ctx context.Context) (MergeReport, error) {
	m := &merging{req: p.req, accepted: p.accepted, isPart: true}
	return m.run(ctx, p.part.Project, p.caller, remove.TargetOf(p.part.Checkout), m.plan)
}
