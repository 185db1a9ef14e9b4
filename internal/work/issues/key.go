package issues

import (
	"context"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
)

// FindKey is the tracker's key for a name that the user has typed, or for the current
// branch if name is empty or ".".
func FindKey(ctx context.Context, p *project.Project, t hosting.Tracker, name string) (string, error) {
	issueKey, err := readKey(ctx, p, name, t.Prefix)
	if err != nil {
		return "", err
	}
	if !t.Owns(issueKey) {
		return "", notOurs(issueKey)
	}
	return issueKey, nil
}

func notOurs(name string) error {
	return fault.New(key.CodeInvalid, "%s is not a key of the project's tracker", name).
		WithHint("'iw issue list' shows its keys, and 'iw init' sets their prefix")
}

// readKey fails in the Scala iw's words.
func readKey(ctx context.Context, p *project.Project, name, prefix string) (string, error) {
	if parsed, err := key.Parse(name, prefix); err == nil {
		return parsed, project.CheckIssueURL(ctx, p, name)
	}
	c, err := p.Find(ctx, name)
	if err == nil && c.TrackerKey() != "" {
		return c.TrackerKey(), nil
	}
	if _, isPull := key.ParsePullURL(name); isPull && err != nil {
		return "", err
	}
	if name != "" && name != "." {
		return "", fault.New(key.CodeInvalid, "Invalid issue ID format: %s (expected: TEAM-123). For GitHub/GitLab projects, configure team prefix with 'iw init'.", name)
	}
	branch := p.Repo.BranchAt(ctx, p.Repo.HereOrRoot())
	if named := key.InBranch(branch); named != "" {
		return named, nil
	}
	return "", fault.New(project.CodeMissingKey,
		"Cannot extract issue ID from branch '%s' (expected: TEAM-123 or TEAM-123-description). Configure team prefix with 'iw init' for GitHub/GitLab projects.", branch)
}
