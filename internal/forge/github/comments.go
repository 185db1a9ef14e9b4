package github

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

// reviewBots are the logins of GitHub Apps. A person can have any of these names too.
var reviewBots = []string{
	"chatgpt-codex-connector", "claude", "coderabbitai", "copilot-pull-request-reviewer", "cursor", "devin-ai-integration",
	"gemini-code-assist", "github-advanced-security", "greptile-apps", "qodo-merge-pro", "sourcery-ai",
}

const (
	fragmentRemark = `
fragment remark on Comment { id author { __typename login } authorAssociation body createdAt }`
	queryReviews = `query Reviews($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviews(first: 100, after: $after) { nodes { ...remark isMinimized state submittedAt authorCanPushToRepository } pageInfo { hasNextPage endCursor } }
  } }
}` + fragmentRemark
	queryConversation = `query Conversation($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    comments(first: 100, after: $after) { nodes { ...remark isMinimized } pageInfo { hasNextPage endCursor } }
  } }
}` + fragmentRemark
	fragmentComments = `
fragment comments on PullRequestReviewCommentConnection {
  nodes { ...remark isMinimized state diffHunk pullRequestReview { submittedAt } } pageInfo { hasNextPage endCursor }
}` + fragmentRemark
	queryThreads = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 50, after: $after) {
      nodes { id isResolved isOutdated path line originalLine comments(first: 50) { ...comments } } pageInfo { hasNextPage endCursor }
    }
  } }
}` + fragmentComments
	queryThread = `query Thread($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ...comments } } }
}` + fragmentComments
)

func (f pulls) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	reviews, err := f.listOfPull(ctx, queryReviews, number, "reviews")
	if err != nil {
		return nil, err
	}
	conversation, err := f.listOfPull(ctx, queryConversation, number, "comments")
	if err != nil {
		return nil, err
	}
	// A member whose membership is private may be given as a mere contributor.
	var writers []string
	for _, review := range reviews {
		if review.Get("authorCanPushToRepository").Bool() && review.Get("author.__typename").String() == "User" {
			writers = append(writers, review.Get("author.login").String())
		}
	}
	var comments []forge.Comment
	for _, node := range slices.Concat(reviews, conversation) {
		// A writer's request for changes is among the pull request's Reviews.
		state := node.Get("state").String()
		isRemark := state == "" || state == "COMMENTED" || (state == "CHANGES_REQUESTED" && !node.Get("authorCanPushToRepository").Bool())
		if isRemark && isShown(node) {
			comments = append(comments, commentOf(node, writers))
		}
	}
	inThreads, err := f.openThreads(ctx, number, writers)
	return append(comments, inThreads...), err
}

func (f pulls) openThreads(ctx context.Context, number int, writers []string) (comments []forge.Comment, err error) {
	threads, err := f.listOfPull(ctx, queryThreads, number, "reviewThreads")
	if err != nil {
		return nil, err
	}
	for _, thread := range threads {
		if thread.Get("isResolved").Bool() {
			continue
		}
		nodes := thread.Get("comments.nodes").Array()
		if thread.Get("comments.pageInfo.hasNextPage").Bool() {
			nodes, err = f.client.Nodes(ctx, queryThread, apiclient.Object{"id": thread.Get("id").String()}, "node", "comments")
		}
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			comment := commentOf(node, writers)
			comment.InThread = true
			comment.Path = apiclient.LineAt(thread, "path")
			comment.Line = int(cmp.Or(thread.Get("line").Int(), thread.Get("originalLine").Int()))
			if comment.Outdated = thread.Get("isOutdated").Bool(); comment.Outdated {
				comment.Hunk = apiclient.TextAt(node, "diffHunk")
			}
			if isShown(node) {
				comments = append(comments, comment)
			}
		}
	}
	return comments, nil
}

// isShown is false for a comment that is empty, has been hidden, or is the user's own and not yet sent.
func isShown(node gjson.Result) bool {
	return node.Get("body").String() != "" && !node.Get("isMinimized").Bool() && node.Get("state").String() != "PENDING"
}

func commentOf(node gjson.Result, writers []string) forge.Comment {
	comment := forge.Comment{
		ID:     apiclient.LineAt(node, "id"),
		Author: apiclient.LineAt(node, "author.login"),
		// A review may be sent long after it was begun.
		At:   cmp.Or(node.Get("submittedAt").Time(), node.Get("pullRequestReview.submittedAt").Time(), node.Get("createdAt").Time()),
		Body: apiclient.TextAt(node, "body"),
	}
	isBot := node.Get("author.__typename").String() == "Bot"
	switch {
	case isBot && slices.Contains(reviewBots, comment.Author):
		comment.Role = forge.ReviewBot
	case isBot:
		comment.Role = forge.Bot
	case apiclient.GitHubMember(node) || slices.Contains(writers, comment.Author):
		comment.Role = forge.Member
	}
	return comment
}
