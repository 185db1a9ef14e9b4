package gitlab

import (
	"cmp"
	"context"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

const queryNotes = `query Notes($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $iid) {
    diffHeadSha
    notes(first: 100, after: $after) {
      nodes {
        id system resolvable resolved body createdAt author { username bot } maxAccessLevelOfAuthor
        position { filePath newLine oldLine diffRefs { headSha } }
      }
      pageInfo { hasNextPage endCursor }
    }
  } }
}`

func (f requests) Comments(ctx context.Context, number int) (comments []forge.Comment, err error) {
	var head string
	notes, err := f.client.All(func(cursor string) (apiclient.Page, error) {
		request, err := f.client.Query(ctx, queryNotes, apiclient.After(cursor, f.variables(number)), "project.mergeRequest")
		head = request.Get("diffHeadSha").String()
		return apiclient.PageOf(request.Get("notes")), err
	})
	for _, note := range notes {
		if note.Get("system").Bool() || note.Get("resolved").Bool() {
			continue
		}
		// GitLab moves a position along with each push, unless its line has changed.
		position := note.Get("position")
		comments = append(comments, forge.Comment{
			ID:       apiclient.LineAt(note, "id"),
			Author:   apiclient.LineAt(note, "author.username"),
			Role:     roleOf(note),
			At:       note.Get("createdAt").Time(),
			InThread: note.Get("resolvable").Bool(),
			Path:     apiclient.LineAt(position, "filePath"),
			Line:     int(cmp.Or(position.Get("newLine").Int(), position.Get("oldLine").Int())),
			Body:     apiclient.TextAt(note, "body"),
			Outdated: position.IsObject() && position.Get("diffRefs.headSha").String() != head,
		})
	}
	return comments, err
}

// roleOf takes a bot for a reviewer if it is GitLab's own, or if the project has given it a role and it comments on the code.
func roleOf(note gjson.Result) forge.Role {
	isBot, hasRole := note.Get("author.bot").Bool(), apiclient.GitLabMember(note)
	switch {
	case isBot && note.Get("author.username").String() == "GitLabDuo":
		return forge.ReviewBot
	case isBot && hasRole && note.Get("position").IsObject():
		return forge.ReviewBot
	case isBot:
		return forge.Bot
	case hasRole:
		return forge.Member
	}
	return forge.Stranger
}
