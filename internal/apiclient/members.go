package apiclient

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"
)

// Who belongs to a project, on the services that are both a tracker and a forge.

// GitHubMember reads the authorAssociation of a comment.
func GitHubMember(comment gjson.Result) bool {
	return slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, comment.Get("authorAssociation").String())
}

// GitLabMember reads the maxAccessLevelOfAuthor of a note.
func GitLabMember(note gjson.Result) bool {
	roles := []string{"Guest", "Planner", "Reporter", "Developer", "Maintainer", "Owner"}
	return slices.Contains(roles, note.Get("maxAccessLevelOfAuthor").String())
}

// GiteaMembers lists the logins that may write to a repository. Unlike the list
// of collaborators, it has the owner and the teams, and needs no administrator.
func GiteaMembers(ctx context.Context, c *Client, repo Repo) ([]string, error) {
	reply, err := c.Get(ctx, "repos/"+repo.Path+"/assignees")
	return Map(reply.Array(), func(user gjson.Result) string { return LineAt(user, "login") }), err
}
