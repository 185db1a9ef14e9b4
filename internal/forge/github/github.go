// Package github is GitHub's pull requests, through gh.
package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

func (f pulls) variables(more apiclient.Object) apiclient.Object {
	more["owner"] = f.Target.Owner()
	more["name"] = f.Target.Name()
	return more
}

// withSource adds the variables with which a query asks for the source repository.
func (f pulls) withSource(variables apiclient.Object) apiclient.Object {
	variables["sourceOwner"] = f.Source.Owner()
	variables["sourceName"] = f.Source.Name()
	return variables
}

const fragmentPull = `
fragment pull on PullRequest {
  number url title body state isDraft updatedAt headRefName baseRefName headRefOid mergeCommit { oid }
  isCrossRepository headRepository { nameWithOwner } repository { nameWithOwner }
}`

// fragmentLive asks for the required checks three times: of classic protection as an admin
// sees it and as others do, and of rulesets.
const fragmentLive = `
fragment live on PullRequest {
  ...pull mergeable mergeStateStatus isMergeQueueEnabled isInMergeQueue reviewDecision
  latestOpinionatedReviews(first: 30, writersOnly: true) { nodes { author { login } state body submittedAt } }
  commits(last: 1) { nodes { commit { oid
    statusCheckRollup { state contexts(first: 100) { ...contexts } }
    checkSuites(first: 100) { ...suites }
  } } }
  baseRef {
    branchProtectionRule { requiresStatusChecks requiredStatusCheckContexts }
    refUpdateRule { requiredStatusCheckContexts }
    rules(first: 100) { nodes { parameters { ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } } }
  }
}` + fragmentPull + fragmentContexts + fragmentSuites

// queryFind has an alias and a variable for each of n branches. It asks for the
// open ones apart, since forks' branches of the same name could crowd them out.
func queryFind(n int) string {
	var parameters, fields strings.Builder
	for i := range n {
		fmt.Fprintf(&parameters, ", $b%d: String!", i)
		fmt.Fprintf(&fields, `
    open%[1]d: pullRequests(headRefName: $b%[1]d, states: OPEN, first: 20, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ...live } }
    done%[1]d: pullRequests(headRefName: $b%[1]d, states: [MERGED, CLOSED], first: 5, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ...pull } }`, i)
	}
	return fmt.Sprintf(`query Find($owner: String!, $name: String!, $sourceOwner: String!, $sourceName: String!%s) {
  source: repository(owner: $sourceOwner, name: $sourceName) { nameWithOwner }
  repository(owner: $owner, name: $name) {%s
  }
}%s`, &parameters, &fields, fragmentLive)
}

func (f pulls) Find(ctx context.Context, branches []string) (map[string]forge.PullRequest, error) {
	found := map[string]forge.PullRequest{}
	for batch := range slices.Chunk(branches, forge.BatchSize) {
		variables := f.withSource(f.variables(apiclient.Object{}))
		for i, branch := range batch {
			variables[fmt.Sprintf("b%d", i)] = branch
		}
		data, denied, err := f.client.QueryPartly(ctx, queryFind(len(batch)), variables, "repository")
		if err != nil {
			return nil, apiclient.MissingRepo(err, f.Target)
		}
		source := data.Get("source.nameWithOwner").String()
		for _, node := range data.Get("repository.@values.#.nodes|@flatten").Array() {
			if !node.IsObject() {
				return nil, f.client.Denied("the pull requests of " + f.Target.Path)
			}
			if source == "" || node.Get("headRepository.nameWithOwner").String() != source {
				continue
			}
			pr, err := f.read(ctx, node, denied)
			if err != nil {
				return nil, err
			}
			forge.Prefer(found, pr)
		}
	}
	return found, nil
}

const queryGet = `query Get($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { ...live } }
}` + fragmentLive

func (f pulls) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	const path = "repository.pullRequest"
	data, denied, err := f.client.QueryPartly(ctx, queryGet, f.variables(apiclient.Object{"number": number}), path)
	if err != nil {
		return forge.PullRequest{}, forge.Missing(err, number, f.Target)
	}
	return f.read(ctx, data.Get(path), denied)
}

// read converts a pull request of a GraphQL reply. It makes further requests only if the reply does not hold all
// the checks.
func (f pulls) read(ctx context.Context, node gjson.Result, denied []string) (pr forge.PullRequest, err error) {
	pr = pullOf(node)
	if !pr.State.Live() {
		return pr, nil
	}
	readReviews(&pr, node)
	readRules(&pr, node)
	commit := node.Get("commits.nodes.0.commit")
	if hidesChecks(denied) {
		pr.Checks, err = f.checksFromOutside(ctx, pr, commit)
		return pr, err
	}
	contexts, suites := commit.Get("statusCheckRollup.contexts"), commit.Get("checkSuites")
	hasMore := contexts.Get("pageInfo.hasNextPage").Bool() || suites.Get("pageInfo.hasNextPage").Bool()
	if hasMore || commit.Get("oid").String() != pr.Head {
		pr.Checks, err = f.allChecks(ctx, pr)
	} else {
		pr.Checks = checksOf(pr, contexts.Get("nodes").Array(), suites.Get("nodes").Array())
	}
	pr.Checks = forge.WithRequired(pr.Checks, requiredChecks(node.Get("baseRef")), func(required, name string) bool { return required == name })
	return pr, err
}

func pullOf(node gjson.Result) forge.PullRequest {
	pr := forge.PullRequest{
		Number:      int(node.Get("number").Int()),
		URL:         apiclient.LineAt(node, "url"),
		Title:       apiclient.LineAt(node, "title"),
		Body:        apiclient.TextAt(node, "body"),
		State:       forge.State(strings.ToLower(apiclient.LineAt(node, "state"))),
		Repo:        apiclient.LineAt(node, "repository.nameWithOwner"),
		Branch:      apiclient.LineAt(node, "headRefName"),
		Base:        apiclient.LineAt(node, "baseRefName"),
		Head:        apiclient.CommitAt(node, "headRefOid"),
		FromFork:    node.Get("isCrossRepository").Bool(),
		MergeCommit: apiclient.CommitAt(node, "mergeCommit.oid"),
		Updated:     node.Get("updatedAt").Time(),
	}
	if pr.State == forge.Open && node.Get("isDraft").Bool() {
		pr.State = forge.Draft
	}
	return pr
}

func readReviews(pr *forge.PullRequest, node gjson.Result) {
	// GitHub gives a decision only where reviews are required.
	decision := node.Get("reviewDecision").String()
	pr.NeedsApproval = decision == "REVIEW_REQUIRED" || decision == "CHANGES_REQUESTED"
	for _, review := range node.Get("latestOpinionatedReviews.nodes").Array() {
		decision := forge.Decision(strings.ToLower(review.Get("state").String()))
		if decision == forge.Approved || decision == forge.ChangesRequested {
			pr.Reviews = append(pr.Reviews, forge.Review{
				Author:   apiclient.LineAt(review, "author.login"),
				Decision: decision,
				Body:     apiclient.TextAt(review, "body"),
				At:       review.Get("submittedAt").Time(),
			})
		}
	}
}

// readRules reads whether the base's rules allow the merge. Nothing else protects an administrator, whose merge
// GitHub does not refuse. With a merge queue the rules are left to the queue, which checks them for everybody and
// brings a branch up to date.
func readRules(pr *forge.PullRequest, node gjson.Result) {
	pr.HasQueue = node.Get("isMergeQueueEnabled").Bool()
	pr.Queued = node.Get("isInMergeQueue").Bool()
	switch state := node.Get("mergeStateStatus").String(); {
	case state == "DIRTY" || node.Get("mergeable").String() == "CONFLICTING":
		pr.Mergeability = forge.Conflicting
	case state == "UNKNOWN" || state == "":
		pr.Mergeability = forge.Computing
	case state == "BEHIND" && !pr.HasQueue:
		pr.Mergeability = forge.Outdated
	case state == "BLOCKED" && !pr.HasQueue:
		pr.Rule = "a rule of " + pr.Base + " blocks it, such as one on open threads, signed commits or deployments"
	}
}

func requiredChecks(baseRef gjson.Result) []string {
	names := slices.Concat(
		apiclient.LinesAt(baseRef, "refUpdateRule.requiredStatusCheckContexts"),
		apiclient.LinesAt(baseRef, "rules.nodes.#.parameters.requiredStatusChecks.#.context|@flatten"),
	)
	if rule := baseRef.Get("branchProtectionRule"); rule.Get("requiresStatusChecks").Bool() {
		names = append(names, apiclient.LinesAt(rule, "requiredStatusCheckContexts")...)
	}
	return names
}

const queryCommits = `query Commits($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    commits(first: 100, after: $after) { nodes { commit { oid } } pageInfo { hasNextPage endCursor } }
  } }
}`

func (f pulls) Commits(ctx context.Context, number int) ([]string, error) {
	nodes, err := f.listOfPull(ctx, queryCommits, number, "commits")
	return apiclient.Map(nodes, func(node gjson.Result) string { return apiclient.CommitAt(node, "commit.oid") }), err
}

func (f pulls) listOfPull(ctx context.Context, query string, number int, connection string) ([]gjson.Result, error) {
	return f.client.Nodes(ctx, query, f.variables(apiclient.Object{"number": number}), "repository.pullRequest", connection)
}
