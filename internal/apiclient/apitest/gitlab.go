package apitest

import (
	"fmt"
	"maps"
	"strconv"
)

// GitLab is a server of one's own.
func GitLab() Service {
	return Service{routes: gitlabRoutes, value: "Bearer " + Token, login: []string{"GITLAB_TOKEN=" + Token}, limit: tooManyRequests}
}

func gitlabRoutes(h *Host) {
	const project = "/api/v4/projects/{project}"
	issue := func(i Issue) object {
		return object{
			"id": 100 + i.Number, "iid": i.Number, "title": i.Title, "description": i.Body, "state": choose(i.Closed, "closed", "opened"),
			"assignees": choose(i.Mine, []object{{"username": Me}}, []object{}), "issue_type": "issue", "created_at": "2026-01-01T00:00:00Z",
			"web_url": fmt.Sprintf("%s/-/issues/%d", h.Repo().URL(), i.Number),
		}
	}
	h.route("GET /api/v4/user", func(call) any { return object{"username": Me} })
	h.route("GET "+project, func(c call) any {
		squash := choose(c.Rules.SquashOnly, "always", "default_off")
		return object{"id": 1, "path_with_namespace": Repo, "issues_enabled": true, "issues_access_level": "enabled", "squash_option": squash}
	})
	h.route("GET "+project+"/issues/{n}", onIssue(func(_ call, i Issue) any { return issue(i) }))
	h.route("PUT "+project+"/issues/{n}", onIssue(func(c call, i Issue) any { return issue(c.assign(i, c.text("assignee_ids.0") == "1")) }))
	h.route("GET "+project+"/members/all/2", func(call) any { return object{"username": Colleague, "access_level": 30} })
	h.route("POST "+project+"/issues", func(c call) any {
		return issue(c.AddIssue(Issue{Title: c.text("title"), Body: c.text("description")}))
	})
	inProject := func(field string, value any) object { return object{"project": object{field: value}} }
	operations := gitlabRequestRoutes(h)
	maps.Copy(operations, map[string]func(call) object{
		"Me": func(call) object { return object{"currentUser": object{"id": "gid://gitlab/User/1", "username": Me}} },
		"Mine": withBlockers("blockedByIssues", func(c call) object {
			return inProject("issues", connection(each(c.mine(), h.gitlabListed), c.text("after")))
		}),
		"Blockers": withBlockers("blockedByIssues", func(c call) object {
			i, found := c.issue(number(c.text("iid")))
			return inProject("issue", choose(found, h.gitlabListed(i), nil))
		}),
		"Comments": func(c call) object {
			i, found := c.issue(number(c.text("iid")))
			notes := append(each(i.Comments, gitlabNote), object{"system": true, "body": "changed the description"})
			return inProject("issue", choose(found, object{"notes": connection(notes, c.text("after"))}, nil))
		},
	})
	h.graphql("/api/graphql", operations)
}

func (h *Host) gitlabListed(i Issue) object {
	blockers := h.world.blockers(i, func(other Issue) object {
		return object{"reference": fmt.Sprintf("%s#%d", Repo, other.Number), "title": other.Title, "state": choose(other.Closed, "closed", "opened")}
	})
	return object{
		"iid": strconv.Itoa(i.Number), "title": i.Title, "state": "opened", "author": object{"id": "gid://gitlab/User/" + choose(i.ByStranger, "3", "2")},
		"labels": object{"nodes": i.labels("title")}, "blockedByIssues": object{"nodes": blockers},
	}
}
