package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
)

const queryNames = `query Names($owner: String!, $name: String!, $sourceOwner: String!, $sourceName: String!) {
  source: repository(owner: $sourceOwner, name: $sourceName) { nameWithOwner }
  repository(owner: $owner, name: $name) { nameWithOwner }
}`

// Create asks for the repositories' present names, since gh cannot follow a redirect with a body.
func (f pulls) Create(ctx context.Context, p forge.Proposal) (int, error) {
	names, err := f.client.Query(ctx, queryNames, f.withSource(f.variables(apiclient.Object{})), "@this")
	if err != nil {
		return 0, err
	}
	f.Target.Path = apiclient.LineAt(names, "repository.nameWithOwner")
	f.Source.Path = apiclient.LineAt(names, "source.nameWithOwner")
	body := apiclient.Object{"head": f.Head(p.Branch), "base": p.Base, "title": p.Title, "body": p.Body, "draft": p.Draft}
	reply, err := f.client.Do(ctx, http.MethodPost, "repos/"+f.Target.Path+"/pulls", body)
	if err != nil {
		return 0, err
	}
	return int(reply.Get("number").Int()), f.client.Require(reply, "number")
}

func pathOf(pr forge.PullRequest) string { return fmt.Sprintf("repos/%s/pulls/%d", pr.Repo, pr.Number) }

func (f pulls) Update(ctx context.Context, pr forge.PullRequest, change forge.Change) error {
	_, err := f.client.Do(ctx, http.MethodPatch, pathOf(pr), change.Fields("base", "body"))
	return err
}

func (f pulls) RequestReviews(ctx context.Context, pr forge.PullRequest, names []string) error {
	_, err := f.client.Do(ctx, http.MethodPost, pathOf(pr)+"/requested_reviewers", forge.ReviewerFields(names))
	return err
}

const queryMethods = `query Methods($owner: String!, $name: String!, $base: String!) {
  repository(owner: $owner, name: $name) {
    mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
    ref(qualifiedName: $base) { branchProtectionRule { requiresLinearHistory } refUpdateRule { requiresLinearHistory } }
  }
}`

// Methods are those that the repository, the base's protection and its rulesets all allow.
func (f pulls) Methods(ctx context.Context, pr forge.PullRequest) ([]forge.Method, error) {
	data, _, err := f.client.QueryPartly(ctx, queryMethods, f.variables(apiclient.Object{"base": "refs/heads/" + pr.Base}), "repository")
	if err != nil {
		return nil, err
	}
	// Not every plan and server has rulesets.
	rules, err := f.client.Get(ctx, fmt.Sprintf("repos/%s/rules/branches/%s?per_page=100", pr.Repo, url.PathEscape(pr.Base)))
	if err != nil && !apiclient.IsRefusal(err) {
		return nil, err
	}
	repository := data.Get("repository")
	linear := repository.Get("ref.branchProtectionRule.requiresLinearHistory").Bool() ||
		repository.Get("ref.refUpdateRule.requiresLinearHistory").Bool() ||
		rules.Get(`#(type=="required_linear_history")`).Exists()
	allowed := map[forge.Method]bool{
		forge.MergeCommit: repository.Get("mergeCommitAllowed").Bool() && !linear,
		forge.Squash:      repository.Get("squashMergeAllowed").Bool(),
		forge.Rebase:      repository.Get("rebaseMergeAllowed").Bool(),
	}
	methods := slices.DeleteFunc([]forge.Method{forge.MergeCommit, forge.Squash, forge.Rebase}, func(method forge.Method) bool { return !allowed[method] })
	for _, list := range rules.Get("#.parameters.allowed_merge_methods").Array() {
		methods = slices.DeleteFunc(methods, func(method forge.Method) bool {
			return !slices.ContainsFunc(list.Array(), func(name gjson.Result) bool { return strings.EqualFold(name.String(), string(method)) })
		})
	}
	return methods, nil
}

func (f pulls) Merge(ctx context.Context, pr forge.PullRequest, method forge.Method, admin bool) (err error) {
	if pr.HasQueue && !admin {
		err = f.enqueue(ctx, pr)
	} else {
		_, err = f.client.Do(ctx, http.MethodPut, pathOf(pr)+"/merge", apiclient.Object{"sha": pr.Head, "merge_method": method})
	}
	if !apiclient.IsRefusal(err) {
		return err
	}
	// GitHub refuses both for a pull request in one of its own stacks.
	stacked, below := f.stackOf(ctx, pr)
	switch {
	case !stacked:
		return err
	case below != 0:
		return fault.New(apiclient.CodeRefused, "it is in a stack, and GitHub would merge #%d along with it", below).WithHint("Merge #%d first", below)
	}
	return f.mergeInBackground(ctx, pr, method)
}

const (
	queryID = `query ID($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { id } }
}`
	mutationEnqueue = `mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { mergeQueueEntry { id } }
}`
)

func (f pulls) enqueue(ctx context.Context, pr forge.PullRequest) error {
	id, err := f.client.Query(ctx, queryID, f.variables(apiclient.Object{"number": pr.Number}), "repository.pullRequest.id")
	if err == nil {
		_, err = f.client.Query(ctx, mutationEnqueue, apiclient.Object{"id": id.String(), "head": pr.Head}, "enqueuePullRequest")
	}
	return err
}

// queryStack is apart from the other queries, because not every server has stacks.
const queryStack = `query Stack($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    stackEntry { position stack { entries(first: 100) { nodes { position pullRequest { number state } } } } }
  } }
}`

// stackOf reports whether pr is in a stack, and gives the number of an unmerged pull request below it, or zero.
func (f pulls) stackOf(ctx context.Context, pr forge.PullRequest) (stacked bool, below int) {
	own, err := f.client.Query(ctx, queryStack, f.variables(apiclient.Object{"number": pr.Number}), "repository.pullRequest.stackEntry")
	for _, entry := range own.Get("stack.entries.nodes").Array() {
		if entry.Get("position").Int() < own.Get("position").Int() && entry.Get("pullRequest.state").String() != "MERGED" {
			return true, int(entry.Get("pullRequest.number").Int())
		}
	}
	return err == nil, 0
}

// mergeInBackground follows the merge for half a minute. Only its progress says why it failed.
func (f pulls) mergeInBackground(ctx context.Context, pr forge.PullRequest, method forge.Method) error {
	const polls = 30
	path := pathOf(pr) + "/merge-async"
	body := apiclient.Object{"sha": pr.Head}
	if !pr.HasQueue {
		body["merge_method"] = method
	}
	reply, err := f.client.Do(ctx, http.MethodPut, path, body)
	path += "/" + url.PathEscape(reply.Get("details.uuid").String())
	for poll := 0; poll < polls && reply.Get("status").String() == "pending"; poll++ {
		if err := run.Pause(ctx, min(time.Duration(poll)*250*time.Millisecond, time.Second)); err != nil {
			return err
		}
		reply, _ = f.client.Get(ctx, path) // without an answer, the pull request's state has to tell
	}
	if reply.Get("status").String() == "failed" {
		return fault.New(apiclient.CodeRefused, "%s", apiclient.LineAt(reply, "details.message")).WithHint("See %s", pr.URL)
	}
	return err
}
