package gitea

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

func (f pulls) Checks(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	statuses, err := f.client.Numbered(ctx, f.path("commits/%s/status", url.PathEscape(pr.Head)), "statuses", nil)
	return apiclient.Map(statuses, f.checkOf), err
}

func (f pulls) checkOf(status gjson.Result) forge.Check {
	check := forge.Check{
		Name:    apiclient.LineAt(status, "context"),
		Outcome: forge.Failed,
		URL:     apiclient.LineAt(status, "target_url"),
		Summary: apiclient.TextAt(status, "description"),
	}
	switch status.Get("status").String() {
	case "success", "skipped":
		check.Outcome = forge.Passed
	case "pending":
		check.Outcome = forge.Pending
	}
	if strings.HasPrefix(check.URL, "/") {
		check.URL = f.Target.Site.Origin() + check.URL
	}
	if _, job, isAction := strings.Cut(check.URL, "/"+f.Target.Path+"/actions/runs/"); isAction {
		check.Job = "/actions/runs/" + job
	}
	return check
}

// Log finds a job of Gitea Actions by its page, which is all that a status knows of it.
func (f pulls) Log(ctx context.Context, check forge.Check) (string, error) {
	if check.Job == "" {
		return "", nil
	}
	isJob := func(job gjson.Result) bool { return strings.HasSuffix(job.Get("html_url").String(), check.Job) }
	jobs, err := f.client.Numbered(ctx, f.path("actions/jobs?status=failure"), "jobs", func(_ int, jobs []gjson.Result) bool {
		return slices.ContainsFunc(jobs, isJob)
	})
	i := slices.IndexFunc(jobs, isJob)
	if i < 0 {
		return "", err
	}
	return f.client.Log(ctx, f.path("actions/jobs/%d/logs", jobs[i].Get("id").Int()))
}

// submitted lists the reviews that have been sent, the oldest first, and who is a member.
func (f pulls) submitted(ctx context.Context, number int) (reviews []gjson.Result, members []string, err error) {
	reviews, err = f.client.Numbered(ctx, f.path("pulls/%d/reviews", number), "@this", nil)
	reviews = slices.DeleteFunc(reviews, func(review gjson.Result) bool { return review.Get("state").String() == "PENDING" })
	if len(reviews) > 0 {
		members, err = apiclient.GiteaMembers(ctx, f.client, f.Target)
	}
	return reviews, members, err
}

func (f pulls) reviews(ctx context.Context, number int) ([]forge.Review, error) {
	submitted, members, err := f.submitted(ctx, number)
	var standing []forge.Review
	for _, reply := range submitted {
		review := forge.Review{Author: apiclient.LineAt(reply, "user.login"), Body: apiclient.TextAt(reply, "body")}
		switch reply.Get("state").String() {
		case "APPROVED":
			review.Verdict = forge.Approved
		case "REQUEST_CHANGES":
			review.Verdict = forge.ChangesRequested
		default:
			continue
		}
		standing = slices.DeleteFunc(standing, func(earlier forge.Review) bool { return earlier.Author == review.Author })
		if slices.Contains(members, review.Author) && !reply.Get("dismissed").Bool() {
			standing = append(standing, review)
		}
	}
	return standing, err
}

// Unresolved takes a review's comments on one line for a thread, as Gitea does. Only the
// first of them is marked as resolved.
func (f pulls) Unresolved(ctx context.Context, number int) ([]forge.Comment, error) {
	submitted, members, err := f.submitted(ctx, number)
	if err != nil {
		return nil, err
	}
	var replies []gjson.Result
	for _, review := range submitted {
		if review.Get("comments_count").Int() == 0 {
			continue
		}
		reply, err := f.client.Get(ctx, f.path("pulls/%d/reviews/%d/comments", number, review.Get("id").Int()))
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply.Array()...)
	}
	slices.SortFunc(replies, func(a, b gjson.Result) int { return cmp.Compare(a.Get("id").Int(), b.Get("id").Int()) })
	var comments []forge.Comment
	resolved := map[string]bool{}
	for _, reply := range replies {
		thread := reply.Get("[pull_request_review_id,path,position,original_position]").Raw
		resolved[thread] = resolved[thread] || reply.Get("resolver").IsObject()
		if resolved[thread] {
			continue
		}
		author := apiclient.LineAt(reply, "user.login")
		comments = append(comments, forge.Comment{
			Author: author,
			Member: slices.Contains(members, author),
			Path:   apiclient.LineAt(reply, "path"),
			Line:   int(cmp.Or(reply.Get("position").Int(), reply.Get("original_position").Int())),
			Body:   apiclient.TextAt(reply, "body"),
		})
	}
	return comments, nil
}
