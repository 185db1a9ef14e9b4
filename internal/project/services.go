package project

import (
	"cmp"
	"context"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/key"
)

// CodeNoPullRequest is a pull request that does not exist, or not here.
const CodeNoPullRequest fault.Code = "pull_request_not_found"

// TrackerKey is the issue that the checkout's key or branch is named after, or empty.
func (c *Checkout) TrackerKey() string {
	return cmp.Or(key.Leading(c.IssueKey()), key.InBranch(c.Branch))
}

// Title is the tracker's, or else the one that the issue was started with, or else its pull request's. It may be empty.
func (c *Checkout) Title(known cache.Cache) string {
	return cmp.Or(known.Issues[c.TrackerKey()].Title, c.Record.Title, known.Pulls[c.Branch].Title)
}

// IssueURL is the tracker's page for a checkout, or empty when there is no telling.
func IssueURL(p *Project, c *Checkout, known cache.Cache) string {
	return cmp.Or(known.Issues[c.TrackerKey()].URL, p.Config.Tracker.IssueURL(c.TrackerKey()))
}

// issueVariables are those of IW_ISSUE_URL and IW_TITLE that are known.
func issueVariables(p *Project, c *Checkout) (vars []string) {
	known := cache.Read(p.Repo)
	if url := IssueURL(p, c, known); url != "" {
		vars = append(vars, "IW_ISSUE_URL="+url)
	}
	if title := c.Title(known); title != "" {
		vars = append(vars, "IW_TITLE="+title)
	}
	return vars
}

// RemoteOf is the remote whose repository a pull request belongs to. It is empty
// if no remote's address names a repository, as with a mirror on disk.
func RemoteOf(ctx context.Context, p *Project, pull key.PullURL) (string, error) {
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return "", err
	}
	hosted := false
	for _, remote := range cfg.Remotes() {
		written, rewritten := cfg.RemoteAddresses(remote)
		for _, address := range []string{written, rewritten} {
			h := homeOf(address)
			if h.has(pull.Host, pull.Repository) {
				return remote, nil
			}
			hosted = hosted || h.path != ""
		}
	}
	if !hosted {
		return "", nil
	}
	return "", fault.New(CodeNoPullRequest, "That is a pull request of %s/%s, which is not a remote of this repository", pull.Host, pull.Repository).
		WithHint("Run iw in a clone of it, or add it with 'git remote add'")
}

// withPull is the checkout that a pull request was opened from, or was started as, or nil.
func withPull(ctx context.Context, p *Project, pull key.PullURL) (*Checkout, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	known := cache.Read(p.Repo)
	opened := first(all, func(c *Checkout) bool {
		its, _ := key.ParsePullURL(known.Pulls[c.Branch].URL)
		return its.Host == pull.Host && its.Number == pull.Number && its.In(pull.Repository)
	})
	if opened != nil {
		return opened, nil
	}
	remote, err := RemoteOf(ctx, p, pull)
	started := withKey(all, key.ForPull(pull.Number))
	if err != nil || started == nil {
		return nil, nil // noSuchPull says why
	}
	// A fork and its upstream may each have a pull request of this number.
	cfg, err := p.Repo.Config(ctx)
	if tracked := cfg.Upstream(started.Branch); remote != "" && key.PullNumber(tracked.Ref) > 0 && tracked.Remote != remote {
		return nil, err
	}
	return started, err
}

// noSuchPull is the error for a pull request that withPull has not found.
func noSuchPull(ctx context.Context, p *Project, pull key.PullURL) error {
	if _, err := RemoteOf(ctx, p, pull); err != nil {
		return err
	}
	return fault.New(CodeNotFound, "No worktree is known to have pull request %d", pull.Number).
		WithHint("Use 'iw start --pr %d' to make one, or 'iw list --refresh' if it is an issue's", pull.Number)
}
