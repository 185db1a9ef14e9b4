package pulls

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// propose writes the pull request that is to be opened.
func (c *creation) propose(ctx context.Context) (forge.Proposal, error) {
	history := c.project.Repo.History()
	commits, err := history.MessagesBetween(ctx, cmp.Or(c.to.ForkPoint, c.to.Commit), c.tip)
	if err != nil {
		return forge.Proposal{}, err
	}
	if len(commits) == 0 {
		return forge.Proposal{}, fault.New(CodeNothingToMerge, "%s has no commit that %s lacks", c.issue.Key, c.to.Name()).WithHint("Commit your work first")
	}
	template, err := history.FirstFile(ctx, c.to.Commit, c.forge.Templates)
	if err != nil {
		return forge.Proposal{}, err
	}
	issue := c.trackedIssue(ctx)
	proposal := forge.Proposal{Branch: c.issue.Branch, Base: c.to.branch, Draft: c.req.Draft}
	proposal.Title = cmp.Or(c.req.Title, issue.title, c.issue.Record.Title, commits[0].Subject)
	switch {
	case c.req.Body != "":
		proposal.Body = issue.closedBy(c.req.Body)
	case c.req.Summary != "":
		proposal.Body = paragraphs(asPlainText(c.req.Summary), issue.closing)
	case strings.TrimSpace(template) != "":
		proposal.Body = paragraphs(template, issue.closing)
	default:
		proposal.Body = paragraphs(textOf(commits), issue.closing)
	}
	return proposal, ctx.Err()
}

// textOf is the body of a single commit, or else each commit's subject and body.
func textOf(commits []git.Message) string {
	var parts []string
	for _, commit := range commits {
		if len(commits) > 1 {
			parts = append(parts, "**"+commit.Subject+"**")
		}
		parts = append(parts, commit.Body)
	}
	return asPlainText(paragraphs(parts...))
}

// asPlainText fits a text that the user has not written for a pull request into its body.
func asPlainText(text string) string {
	const longest = 50 << 10 // GitHub takes 64 KB
	// GitLab runs a line that starts with a slash, such as /merge, as a command.
	text = strings.ReplaceAll("\n"+strings.TrimSpace(text), "\n/", "\n\\/")
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// paragraphs joins the texts that are not blank.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

// trackedIssue is the tracker's issue that the pull request is for. It is zero if there is none.
type trackedIssue struct {
	title string
	// closing is the text that closes the issue, such as "Closes #12".
	closing string
}

// trackedIssue gives the issue's title and closing text. If the tracker is down it uses the cache, so that
// the pull request can still be opened.
func (c *creation) trackedIssue(ctx context.Context) trackedIssue {
	series := c.req.Series
	if series == nil {
		return c.trackedIssueOf(ctx, c.project, c.issue)
	}
	// A member's own tracker may well have another issue under this key.
	issue := c.trackedIssueOf(ctx, series.Lead.Project, series.Lead.Checkout)
	issue.closing = series.section(issue.closing)
	return issue
}

func (c *creation) trackedIssueOf(ctx context.Context, p *project.Project, checkout *project.Checkout) trackedIssue {
	issueKey := checkout.TrackerKey()
	t, err := hosting.FindTracker(ctx, p)
	if err != nil || !t.Owns(issueKey) {
		return trackedIssue{}
	}
	known := cache.Read(p.Repo)
	issue, err := t.Fetch(ctx, c.caller, issueKey)
	if err != nil {
		c.caller.Warn("The tracker gave no title for %s (%s)", issueKey, ui.FirstLine(err))
		issue.Title = known.Issues[issueKey].Title
		issue.URL = project.IssueURL(p, checkout, known)
	}
	if apiclient.IsMissing(err) {
		return trackedIssue{}
	}
	return trackedIssue{title: issue.Title, closing: t.Closing(issueKey, issue.URL, c.forge.Repo)}
}

// closedBy adds the closing text to a body that the user wrote, unless that names the issue itself, as "Part of #12" does.
func (i trackedIssue) closedBy(body string) string {
	if strings.HasPrefix(i.closing, sectionStart) {
		return withSection(body, i.closing)
	}
	if words := strings.Fields(i.closing); len(words) > 1 && regexp.MustCompile(regexp.QuoteMeta(words[1])+`\b`).MatchString(body) {
		return body
	}
	return paragraphs(body, i.closing)
}
