package gitea

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

// submitted lists the reviews that have been sent, the oldest first.
func (f pulls) submitted(ctx context.Context, number int) ([]gjson.Result, error) {
	reviews, err := f.client.Numbered(ctx, f.path("pulls/%d/reviews", number), "@this", nil)
	return slices.DeleteFunc(reviews, func(review gjson.Result) bool { return review.Get("state").String() == "PENDING" }), err
}

// reviews returns each member's latest decision. It also counts, by state, the reviews that Gitea calls official,
// which are those that the base's rules consider.
func (f pulls) reviews(ctx context.Context, number int) (standing []forge.Review, official map[string]int64, err error) {
	submitted, err := f.submitted(ctx, number)
	if err != nil || len(submitted) == 0 {
		return nil, nil, err
	}
	members, err := apiclient.GiteaMembers(ctx, f.client, f.Target)
	decisions := map[string]forge.Decision{"APPROVED": forge.Approved, "REQUEST_CHANGES": forge.ChangesRequested}
	official = map[string]int64{}
	for _, reply := range submitted {
		state, dismissed := reply.Get("state").String(), reply.Get("dismissed").Bool()
		if reply.Get("official").Bool() && !dismissed { // only a reviewer's last is official
			official[state]++
		}
		review := forge.Review{
			Author:   apiclient.LineAt(reply, "user.login"),
			Decision: decisions[state],
			Body:     apiclient.TextAt(reply, "body"),
			At:       reply.Get("submitted_at").Time(),
		}
		if review.Decision == "" {
			continue
		}
		standing = slices.DeleteFunc(standing, func(earlier forge.Review) bool { return earlier.Author == review.Author })
		if !dismissed && slices.Contains(members, review.Author) {
			standing = append(standing, review)
		}
	}
	return standing, official, err
}

// Comments marks no author as a bot, because Gitea does not say which accounts are bots.
func (f pulls) Comments(ctx context.Context, number int) (comments []forge.Comment, err error) {
	reviews, err := f.submitted(ctx, number)
	if err != nil {
		return nil, err
	}
	// A token without the scope for issues is refused this, and can still read the rest.
	conversation, conversationErr := f.client.Get(ctx, f.path("issues/%d/comments", number))
	for _, review := range reviews {
		if review.Get("state").String() == "COMMENT" && review.Get("body").String() != "" {
			comments = append(comments, commentOf("review", review, "submitted_at"))
		}
	}
	for _, reply := range conversation.Array() {
		comments = append(comments, commentOf("comment", reply, "created_at"))
	}
	inThreads, err := f.openThreads(ctx, number, reviews)
	if comments = append(comments, inThreads...); err != nil || len(comments) == 0 {
		return nil, cmp.Or(err, conversationErr)
	}
	members, err := apiclient.GiteaMembers(ctx, f.client, f.Target)
	for i, comment := range comments {
		if slices.Contains(members, comment.Author) {
			comments[i].Role = forge.Member
		}
	}
	return comments, cmp.Or(err, conversationErr)
}

// openThreads takes a review's comments on one line for a thread, as Gitea does. Only the
// first of them is marked as resolved. Gitea says only of a whole review that it is outdated.
func (f pulls) openThreads(ctx context.Context, number int, reviews []gjson.Result) (comments []forge.Comment, err error) {
	for _, review := range reviews {
		if review.Get("comments_count").Int() == 0 {
			continue
		}
		reply, err := f.client.Get(ctx, f.path("pulls/%d/reviews/%d/comments", number, review.Get("id").Int()))
		if err != nil {
			return nil, err
		}
		replies := reply.Array()
		slices.SortFunc(replies, func(a, b gjson.Result) int { return cmp.Compare(a.Get("id").Int(), b.Get("id").Int()) })
		resolved := map[string]bool{}
		for _, reply := range replies {
			thread := reply.Get("[path,position,original_position]").Raw
			resolved[thread] = resolved[thread] || reply.Get("resolver").IsObject()
			if resolved[thread] {
				continue
			}
			comment := commentOf("comment", reply, "created_at")
			if sent := review.Get("submitted_at").Time(); sent.After(comment.At) {
				comment.At = sent
			}
			comment.InThread = true
			comment.Path = apiclient.LineAt(reply, "path")
			comment.Line = int(cmp.Or(reply.Get("position").Int(), reply.Get("original_position").Int()))
			if comment.Outdated = review.Get("stale").Bool(); comment.Outdated {
				comment.Hunk = apiclient.TextAt(reply, "diff_hunk")
			}
			comments = append(comments, comment)
		}
	}
	return comments, nil
}

func commentOf(kind string, reply gjson.Result, timeField string) forge.Comment {
	return forge.Comment{
		ID:     kind + "-" + apiclient.LineAt(reply, "id"),
		Author: apiclient.LineAt(reply, "user.login"),
		At:     reply.Get(timeField).Time(),
		Body:   apiclient.TextAt(reply, "body"),
	}
}
