// Package gitea is the pull requests of a Gitea or a Forgejo.
package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
)

type pulls struct {
	client *apiclient.Client
	forge.Repos
}

// New is the pull requests between repos.
func New(client *apiclient.Client, repos forge.Repos) forge.Forge {
	return pulls{client: client, Repos: repos}
}

func (f pulls) path(format string, args ...any) string {
	return "repos/" + f.Target.Path + "/" + fmt.Sprintf(format, args...)
}

// closedPages bounds the search among closed pull requests, which Gitea cannot filter by branch.
const closedPages = 2

func (f pulls) Find(ctx context.Context, branches []string) (map[string]forge.PullRequest, error) {
	found := map[string]forge.PullRequest{}
	collect := func(replies []gjson.Result) (complete bool) {
		for _, reply := range replies {
			pr := pullOf(reply)
			if slices.Contains(branches, pr.Branch) && strings.EqualFold(reply.Get("head.repo.full_name").String(), f.Source.Path) {
				forge.Prefer(found, pr)
			}
		}
		return len(found) == len(branches)
	}
	_, err := f.client.Numbered(ctx, f.path("pulls?state=open"), "@this", func(_ int, replies []gjson.Result) bool { return collect(replies) })
	if err == nil && len(found) < len(branches) {
		_, err = f.client.Numbered(ctx, f.path("pulls?state=closed&sort=recentupdate"), "@this", func(page int, replies []gjson.Result) bool {
			return collect(replies) || page == closedPages
		})
	}
	if err != nil {
		return nil, apiclient.Missing(err, "Repository %s not found", f.Target.Path)
	}
	for branch, pr := range found {
		if found[branch], err = f.withVerdicts(ctx, pr); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (f pulls) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	reply, err := f.client.Get(ctx, f.path("pulls/%d", number))
	if err == nil {
		err = f.client.Require(reply, "number", "head")
	}
	if err != nil {
		return forge.PullRequest{}, forge.Missing(err, number, f.Target)
	}
	return f.withVerdicts(ctx, pullOf(reply))
}

func pullOf(reply gjson.Result) forge.PullRequest {
	pr := forge.PullRequest{
		Number: int(reply.Get("number").Int()),
		URL:    apiclient.LineAt(reply, "html_url"),
		Title:  apiclient.LineAt(reply, "title"),
		State:  forge.Open,
		// The label outlasts the branch, and the ref does not.
		Branch: cmp.Or(apiclient.LineAt(reply, "head.label"), apiclient.LineAt(reply, "head.ref")),
		Base:   apiclient.LineAt(reply, "base.ref"),
		Head:   apiclient.CommitAt(reply, "head.sha"),
		Checks: forge.NoChecks,
	}
	switch {
	case reply.Get("merged").Bool():
		pr.State = forge.Merged
		pr.MergeCommit = apiclient.CommitAt(reply, "merge_commit_sha")
	case reply.Get("state").String() == "closed":
		pr.State = forge.Closed
	case reply.Get("draft").Bool():
		pr.State = forge.Draft
	}
	return pr
}

// withVerdicts adds the checks and reviews, which cost requests of their own.
func (f pulls) withVerdicts(ctx context.Context, pr forge.PullRequest) (forge.PullRequest, error) {
	if !pr.State.Live() {
		return pr, nil
	}
	checks, err := f.Checks(ctx, pr)
	if err != nil {
		return pr, err
	}
	pr.Checks = forge.Overall(checks)
	pr.Reviews, err = f.reviews(ctx, pr.Number)
	return pr, err
}

func (f pulls) Create(ctx context.Context, p forge.Proposal) (int, error) {
	if p.Draft {
		p.Title = "WIP: " + p.Title
	}
	body := apiclient.Object{"head": f.Head(p.Branch), "base": p.Base, "title": p.Title, "body": p.Body}
	// Gitea hears of a pushed branch through a queue, and does not find it before.
	reply, err := f.patiently(ctx, http.MethodPost, f.path("pulls"), body, func(err error) bool { return fault.Is(err, apiclient.CodeNotFound) })
	if err != nil {
		return 0, err
	}
	return int(reply.Get("number").Int()), f.client.Require(reply, "number")
}

func (f pulls) Retarget(ctx context.Context, number int, base string) error {
	_, err := f.client.Do(ctx, http.MethodPatch, f.path("pulls/%d", number), apiclient.Object{"base": base})
	return err
}

func (f pulls) Merge(ctx context.Context, number int, commit string, method forge.Method) error {
	body := apiclient.Object{"Do": method, "head_commit_id": commit}
	// Gitea says this while it looks for conflicts after a push, and also once it has found one.
	later := func(err error) bool { return strings.Contains(err.Error(), "Please try again later") }
	_, err := f.patiently(ctx, http.MethodPost, f.path("pulls/%d/merge", number), body, later)
	if err != nil && later(err) {
		return fault.From(err).WithHint("If it conflicts with its base, run 'iw sync' and 'iw pr create' first")
	}
	return err
}

// patiently repeats a request for a few seconds, while it is refused as too early.
func (f pulls) patiently(ctx context.Context, method, path string, body apiclient.Object, early func(error) bool) (gjson.Result, error) {
	const longestPause = 4 * time.Second
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		reply, err := f.client.Do(ctx, method, path, body)
		if err == nil || !early(err) || pause > longestPause {
			return reply, err
		}
		if err := run.Pause(ctx, pause); err != nil {
			return reply, err
		}
	}
}
