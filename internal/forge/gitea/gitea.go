// Package gitea is the pull requests of a Gitea or a Forgejo.
package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

type pulls struct {
	client *apiclient.Client
	forge.Repos
}

// New is the pull requests between repos.
func New(client *apiclient.Client, repos forge.Repos) forge.Forge {
	return pulls{client: client, Repos: repos}
}

// path is the API path of something in the target repository. Gitea redirects from a repository's old name, which
// works only for reads.
func (f pulls) path(format string, args ...any) string {
	return "repos/" + f.Target.Path + "/" + fmt.Sprintf(format, args...)
}

// presentName is the name that a repository has now.
func (f pulls) presentName(ctx context.Context, repo apiclient.Repo) (string, error) {
	reply, err := f.client.Get(ctx, "repos/"+repo.Path)
	if err == nil {
		err = f.client.Require(reply, "full_name")
	}
	return apiclient.LineAt(reply, "full_name"), apiclient.MissingRepo(err, repo)
}

// closedPages bounds the search among closed pull requests, which Gitea cannot filter by branch.
const closedPages = 2

func (f pulls) Find(ctx context.Context, branches []string) (found map[string]forge.PullRequest, err error) {
	var fork string
	if !f.Source.Same(f.Target) {
		if fork, err = f.presentName(ctx, f.Source); err != nil {
			return nil, err
		}
	}
	found = map[string]forge.PullRequest{}
	listed := map[int]gjson.Result{}
	collect := func(replies []gjson.Result) (complete bool) {
		for _, reply := range replies {
			pr := pullOf(reply)
			if slices.Contains(branches, pr.Branch) && reply.Get("head.repo.full_name").String() == cmp.Or(fork, pr.Repo) {
				forge.Prefer(found, pr)
				listed[pr.Number] = reply
			}
		}
		return len(found) == len(branches)
	}
	_, err = f.client.Numbered(ctx, f.path("pulls?state=open"), "@this", func(_ int, replies []gjson.Result) bool { return collect(replies) })
	if err == nil && len(found) < len(branches) {
		_, err = f.client.Numbered(ctx, f.path("pulls?state=closed&sort=recentupdate"), "@this", func(page int, replies []gjson.Result) bool {
			return collect(replies) || page == closedPages
		})
	}
	if err != nil {
		return nil, apiclient.MissingRepo(err, f.Target)
	}
	bases := map[string]protection{}
	for branch, pr := range found {
		// Gitea looks for the conflicts of a quiet pull request only when it is asked for that one.
		if pr.Mergeability == forge.ComputingOrConflicting {
			found[branch], err = f.Get(ctx, pr.Number)
		} else {
			found[branch], err = f.complete(ctx, listed[pr.Number], bases)
		}
		if err != nil {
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
	return f.complete(ctx, reply, map[string]protection{})
}

func pullOf(reply gjson.Result) forge.PullRequest {
	pr := forge.PullRequest{
		Number: int(reply.Get("number").Int()),
		URL:    apiclient.LineAt(reply, "html_url"),
		Title:  apiclient.LineAt(reply, "title"),
		Body:   apiclient.TextAt(reply, "body"),
		State:  forge.Open,
		Repo:   apiclient.LineAt(reply, "base.repo.full_name"),
		// The label outlasts the branch, and the ref does not.
		Branch:   cmp.Or(apiclient.LineAt(reply, "head.label"), apiclient.LineAt(reply, "head.ref")),
		Base:     apiclient.LineAt(reply, "base.ref"),
		Head:     apiclient.CommitAt(reply, "head.sha"),
		FromFork: reply.Get("head.repo.full_name").String() != reply.Get("base.repo.full_name").String(),
		Updated:  reply.Get("updated_at").Time(),
	}
	switch {
	case reply.Get("merged").Bool():
		pr.State = forge.Merged
		pr.MergeCommit = apiclient.CommitAt(reply, "merge_commit_sha")
	case reply.Get("state").String() == "closed":
		pr.State = forge.Closed
	case reply.Get("draft").Bool(): // which Gitea never calls mergeable
		pr.State = forge.Draft
	case !reply.Get("mergeable").Bool():
		pr.Mergeability = forge.ComputingOrConflicting
	}
	return pr
}

// complete adds the checks, the reviews and the base's rules, which cost requests of
// their own. bases has the branches that have been asked for already.
func (f pulls) complete(ctx context.Context, reply gjson.Result, bases map[string]protection) (_ forge.PullRequest, err error) {
	pr := pullOf(reply)
	if !pr.State.Live() {
		return pr, nil
	}
	base, asked := bases[pr.Base]
	if !asked {
		// Gitea enforces the rules itself, so a login that may not read them can do without.
		if base, err = f.protectionOf(ctx, pr.Base); err != nil && !apiclient.IsRefusal(err) {
			return pr, err
		}
		bases[pr.Base] = base
	}
	if pr.Checks, err = f.statuses(ctx, pr); err != nil {
		return pr, err
	}
	if base.branch.Get("enable_status_check").Bool() {
		pr.Checks = withRequired(pr.Checks, apiclient.LinesAt(base.branch, "status_check_contexts"))
	}
	var official map[string]int64
	pr.Reviews, official, err = f.reviews(ctx, pr.Number)
	pr.NeedsApproval = official["APPROVED"] < base.branch.Get("required_approvals").Int()
	switch {
	case official["REQUEST_CHANGES"] > 0 && base.rule.Get("block_on_rejected_reviews").Bool():
		pr.Rule = "a request for changes blocks it"
	case official["REQUEST_REVIEW"] > 0 && base.rule.Get("block_on_official_review_requests").Bool():
		pr.Rule = "a review that was requested blocks it"
	}
	isBehind := reply.Get("merge_base").String() != reply.Get("base.sha").String()
	if isBehind && pr.Mergeability == forge.Mergeable && base.rule.Get("block_on_outdated_branch").Bool() {
		pr.Mergeability = forge.Outdated
	}
	return pr, err
}

// protection is a branch's rules. Every reader gets some of them with the branch, and only an administrator the whole rule.
type protection struct{ branch, rule gjson.Result }

func (f pulls) protectionOf(ctx context.Context, branch string) (p protection, err error) {
	p.branch, err = f.client.Get(ctx, f.path("branches/%s", url.PathEscape(branch)))
	if name := p.branch.Get("effective_branch_protection_name").String(); name != "" {
		p.rule, err = f.client.Get(ctx, f.path("branch_protections/%s", url.PathEscape(name)))
	}
	return p, err
}

func (f pulls) Commits(ctx context.Context, number int) ([]string, error) {
	commits, err := f.client.Numbered(ctx, f.path("pulls/%d/commits?files=false&verification=false", number), "@this", nil)
	return apiclient.Map(commits, func(commit gjson.Result) string { return apiclient.CommitAt(commit, "sha") }), err
}
