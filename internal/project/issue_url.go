package project

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/key"
)

const codeForeignIssue fault.Code = "foreign_issue"

// ReadKey is ParseKey that refuses the URL of another repository's or project's issue.
func ReadKey(ctx context.Context, p *Project, raw string) (string, error) {
	if err := CheckIssueURL(ctx, p, raw); err != nil {
		return "", err
	}
	return p.ParseKey(raw)
}

// CheckIssueURL accepts any other text, and a URL that neither the configuration nor
// a remote speaks against.
func CheckIssueURL(ctx context.Context, p *Project, raw string) error {
	issue := key.ParseIssueURL(raw)
	if issue.ID == "" {
		return nil
	}
	tracker := p.Config.Tracker
	site := apiclient.ParseStateDir(tracker.BaseURL)
	otherHost := site.Host != "" && site.Hostname() != issue.Host

	if whole := key.Leading(issue.ID); whole != "" {
		team, _, _ := strings.Cut(whole, "-")
		own := cmp.Or(tracker.TeamPrefix, tracker.Team)
		const hint = "Run iw in that project's repository, or give the key itself: %s"
		switch {
		case own != "" && !strings.EqualFold(team, own):
			return foreignIssue(team, own).WithHint(hint, whole)
		case otherHost:
			return foreignIssue(issue.Host, site.Hostname()).WithHint(hint, whole)
		}
		return nil
	}

	own, err := ownRepositories(ctx, p)
	if err != nil || len(own) == 0 {
		return err
	}
	const hint = "Run iw in a clone of it, or set tracker.repository if this project's issues are there"
	switch {
	case !slices.ContainsFunc(own, func(path string) bool { return endsWithPath(issue.Repository, path) }):
		return foreignIssue(cmp.Or(issue.Repository, issue.Host), own[0]).WithHint(hint)
	case otherHost:
		return foreignIssue(issue.Host+"/"+issue.Repository, site.Hostname()+"/"+own[0]).WithHint(hint)
	}
	return nil
}

func foreignIssue(theirs, ours string) *fault.Error {
	return fault.New(codeForeignIssue, "That is an issue of %s, and this project's issues are those of %s", theirs, ours)
}

// ownRepositories are the paths under which the project's issues may be:
// tracker.repository, or else those of the remotes.
func ownRepositories(ctx context.Context, p *Project) ([]string, error) {
	if configured := p.Config.Tracker.Repository; configured != "" {
		return []string{configured}, nil
	}
	cfg, err := p.Repo.Config(ctx)
	var own []string
	for _, remote := range cfg.Remotes() {
		if path := apiclient.ParseRemote(cfg.Get("remote." + remote + ".url")).Path; path != "" {
			own = append(own, path)
		}
	}
	return own, err
}

// endsWithPath allows for a server that has a path of its own in front of each repository's.
func endsWithPath(whole, end string) bool {
	return strings.HasSuffix(strings.ToLower("/"+whole), strings.ToLower("/"+end))
}
