package gitea

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
)

const draftPrefix = "WIP: "

func pathOf(pr forge.PullRequest) string { return fmt.Sprintf("repos/%s/pulls/%d", pr.Repo, pr.Number) }

// Create asks for the repositories' present names, since a redirect would turn the write into a read.
func (f pulls) Create(ctx context.Context, p forge.Proposal) (_ int, err error) {
	if f.Source.Path, err = f.presentName(ctx, f.Source); err != nil {
		return 0, err
	}
	if f.Target.Path, err = f.presentName(ctx, f.Target); err != nil {
		return 0, err
	}
	if p.Draft {
		p.Title = draftPrefix + p.Title
	}
	body := apiclient.Object{"head": f.Head(p.Branch), "base": p.Base, "title": p.Title, "body": p.Body}
	// Gitea hears of a pushed branch through a queue, and does not find it before.
	reply, err := f.postPatiently(ctx, f.path("pulls"), body, apiclient.IsMissing)
	if err != nil {
		return 0, err
	}
	return int(reply.Get("number").Int()), f.client.Require(reply, "number")
}

func (f pulls) Update(ctx context.Context, pr forge.PullRequest, change forge.Change) error {
	if change.Title != "" && pr.State == forge.Draft {
		change.Title = draftPrefix + change.Title
	}
	_, err := f.client.Do(ctx, http.MethodPatch, pathOf(pr), change.Fields("base", "body"))
	return err
}

func (f pulls) RequestReviews(ctx context.Context, pr forge.PullRequest, names []string) error {
	_, err := f.client.Do(ctx, http.MethodPost, pathOf(pr)+"/requested_reviewers", forge.ReviewerFields(names))
	return err
}

func (f pulls) Methods(ctx context.Context, pr forge.PullRequest) (methods []forge.Method, err error) {
	repository, err := f.client.Get(ctx, "repos/"+pr.Repo)
	for _, style := range []struct {
		method  forge.Method
		setting string
	}{
		{forge.MergeCommit, "allow_merge_commits"},
		{forge.Squash, "allow_squash_merge"},
		{forge.Rebase, "allow_rebase"},
		{"rebase-merge", "allow_rebase_explicit"},
		{"fast-forward-only", "allow_fast_forward_only_merge"},
	} {
		if repository.Get(style.setting).Bool() {
			methods = append(methods, style.method)
		}
	}
	return methods, err
}

func (f pulls) Merge(ctx context.Context, pr forge.PullRequest, method forge.Method, admin bool) error {
	body := apiclient.Object{"Do": method, "head_commit_id": pr.Head, "force_merge": admin}
	// Gitea says this while it looks for conflicts after a push, and also once it has found one.
	later := func(err error) bool { return strings.Contains(err.Error(), "Please try again later") }
	_, err := f.postPatiently(ctx, pathOf(pr)+"/merge", body, later)
	if err != nil && later(err) {
		return fault.From(err).WithHint("If it conflicts with its base, run 'iw sync' and 'iw pr create' first")
	}
	return err
}

// postPatiently repeats a request for a few seconds, while it is refused as too early.
func (f pulls) postPatiently(ctx context.Context, path string, body apiclient.Object, early func(error) bool) (gjson.Result, error) {
	const longestPause = 4 * time.Second
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		reply, err := f.client.Do(ctx, http.MethodPost, path, body)
		if !apiclient.IsRefusal(err) || !early(err) || pause > longestPause {
			return reply, err
		}
		if err := run.Pause(ctx, pause); err != nil {
			return reply, err
		}
	}
}
