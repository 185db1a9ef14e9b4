package apitest

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"time"
)

// GitHub is a GitHub Enterprise Server, which is what gh takes any other host for.
func GitHub() Service {
	return Service{
		routes: githubRoutes,
		value:  "token " + Token,
		login:  []string{"GH_ENTERPRISE_TOKEN=" + Token},
		tls:    true,
		limit: func(w http.ResponseWriter) {
			w.Header().Set("X-RateLimit-Remaining", "0")
			w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Unix()+300, 10))
			write(w, failure{http.StatusForbidden, "API rate limit exceeded"})
		},
	}
}

func githubRoutes(h *Host) {
	h.route("GET /api/v3/{$}", func(call) any { return object{} })
	h.route("GET /api/v3/user", func(call) any { return object{"login": Me} })
	h.route("POST /api/v3/repos/"+Repo+"/issues/{n}/assignees", onIssue(func(c call, i Issue) any {
		return object{"assignees": choose(c.assign(i, c.text("assignees.0") == Me).Mine, []object{{"login": Me}}, []object{})}
	}))
	h.route("GET /api/v3/meta", func(call) any { return object{"installed_version": "3.17.0"} })
	inRepository := func(fields object) object { return object{"repository": fields} }
	missing := object{"data": nil, "errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to an issue or pull request with that number."}}}
	issue := func(render func(call, Issue) object) func(call) object {
		return func(c call) object {
			if issue, found := c.issue(number(c.text("number"))); found {
				return inRepository(object{"issue": render(c, issue)})
			}
			return missing
		}
	}
	operations := githubPullRoutes(h)
	maps.Copy(operations, map[string]func(call) object{
		// What gh itself asks.
		"UserCurrent":  func(call) object { return object{"viewer": object{"login": Me}} },
		"Issue_fields": func(call) object { return object{"Issue": object{"fields": []object{}}} },
		"IssueByNumber": issue(func(_ call, i Issue) object {
			fields := githubIssue(i)
			fields["body"] = i.Body
			fields["assignees"] = object{"nodes": choose(i.Mine, []object{{"login": Me}}, []object{})}
			return fields
		}),
		"IssueRepositoryInfo": func(call) object {
			return inRepository(object{"id": "R1", "name": "shop", "owner": object{"login": "acme"}, "hasIssuesEnabled": true})
		},
		"IssueCreate": func(c call) object {
			made := c.AddIssue(Issue{Title: c.text("input.title"), Body: c.text("input.body")})
			return object{"createIssue": object{"issue": object{"url": fmt.Sprintf("%s/issues/%d", h.Repo().URL(), made.Number)}}}
		},

		"Comments": issue(func(c call, i Issue) object {
			return object{"comments": connection(each(i.Comments, githubComment), c.text("after"))}
		}),
		"Blockers": withBlockers("blockedBy", issue(func(_ call, i Issue) object { return h.githubListed(i) })),
		"Mine": withBlockers("blockedBy", func(c call) object {
			return object{"search": connection(each(c.mine(), h.githubListed), c.text("after"))}
		}),
	})
	h.graphql("/api/graphql", operations)
}

func githubIssue(i Issue) object {
	return object{"number": i.Number, "title": i.Title, "state": choose(i.Closed, "CLOSED", "OPEN"), "repository": object{"nameWithOwner": Repo}}
}

func (h *Host) githubListed(i Issue) object {
	fields := githubIssue(i)
	fields["authorAssociation"] = githubComment(i.author())["authorAssociation"]
	fields["labels"] = object{"nodes": i.labels("name")}
	fields["blockedBy"] = object{"nodes": h.world.blockers(i, githubIssue)}
	return fields
}
