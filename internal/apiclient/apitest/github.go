package apitest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/forge"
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
	const repo = "/api/v3/repos/" + Repo
	h.route("GET /api/v3/{$}", func(call) any { return object{} })
	h.route("GET /api/v3/user", func(call) any { return object{"login": Me} })
	h.route("POST "+repo+"/issues/{n}/assignees", onIssue(func(c call, i Issue) any {
		return object{"assignees": choose(c.assign(i, c.text("assignees.0") == Me).Mine, []object{{"login": Me}}, []object{})}
	}))
	h.route("GET /api/v3/meta", func(call) any { return object{"installed_version": "3.17.0"} })
	h.route("POST "+repo+"/pulls", func(c call) any {
		return object{"number": c.open(c.text("head"), c.text("base"), c.text("title"), c.text("body"), c.in.Get("draft").Bool()).Number}
	})
	h.route("PATCH "+repo+"/pulls/{n}", onPull(func(c call, p *Pull) any {
		p.Base = c.text("base")
		return object{"number": p.Number}
	}))
	h.route("PUT "+repo+"/pulls/{n}/merge", onPull(func(c call, p *Pull) any {
		return c.merge(p, c.text("sha"), forge.Method(c.text("merge_method")))
	}))
	h.route("GET "+repo+"/actions/jobs/{n}/logs", func(c call) any { return c.log(number(c.PathValue("n"))) })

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
	pull := func(render func(call, *Pull) object) func(call) object {
		return func(c call) object {
			if p := c.Pull(number(c.text("number"))); p != nil {
				return inRepository(object{"pullRequest": render(c, p)})
			}
			return missing
		}
	}
	h.graphql("/api/graphql", map[string]func(call) object{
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
		"Get": pull(func(_ call, p *Pull) object { return h.githubPull(p) }),
		"Find": func(c call) object {
			fields := object{}
			for name, branch := range c.in.Map() {
				if index, isBranch := strings.CutPrefix(name, "b"); isBranch {
					for alias, live := range map[string]bool{"open": true, "done": false} {
						pulls := c.newest(func(p *Pull) bool { return p.Branch == branch.String() && p.State.Live() == live })
						fields[alias+index] = object{"nodes": each(pulls, h.githubPull)}
					}
				}
			}
			return inRepository(fields)
		},
		"Checks": func(c call) object {
			checks := each(c.Checks[c.text("commit")], githubCheck)
			rollup := choose(len(checks) > 0, object{"contexts": connection(checks, c.text("after"))}, nil)
			return inRepository(object{"object": object{"statusCheckRollup": rollup}})
		},
		"Threads": pull(func(c call, p *Pull) object {
			threads := []object{}
			for i, t := range p.Threads {
				id := fmt.Sprintf("%d/%d", p.Number, i)
				threads = append(threads, object{"id": id, "isResolved": t.Resolved, "path": t.Path, "line": t.Line, "comments": connection(each(t.Comments, githubComment), "")})
			}
			return object{"reviewThreads": connection(threads, c.text("after"))}
		}),
		"Thread": func(c call) object {
			pull, index, _ := strings.Cut(c.text("id"), "/")
			comments := c.Pull(number(pull)).Threads[number(index)].Comments
			return object{"node": object{"comments": connection(each(comments, githubComment), c.text("after"))}}
		},
	})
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

func githubComment(c Comment) object {
	return object{"author": object{"login": c.Author}, "authorAssociation": choose(c.member(), "COLLABORATOR", "CONTRIBUTOR"), "body": c.Body}
}

func (h *Host) githubPull(p *Pull) object {
	state := map[forge.Outcome]string{forge.Passed: "SUCCESS", forge.Failed: "FAILURE", forge.Pending: "PENDING"}[h.world.outcome(p)]
	reviews := each(p.Reviews, func(r forge.Review) object {
		return object{"author": object{"login": r.Author}, "state": strings.ToUpper(string(r.Verdict)), "body": r.Body}
	})
	return object{
		"number": p.Number, "url": fmt.Sprintf("%s/pull/%d", h.Repo().URL(), p.Number), "title": p.Title,
		"state": choose(p.State.Live(), "OPEN", strings.ToUpper(string(p.State))), "isDraft": p.State == forge.Draft,
		"headRefName": p.Branch, "baseRefName": p.Base, "headRefOid": p.Head, "headRepositoryOwner": object{"login": p.sourceOwner()},
		"commits":                  object{"nodes": []object{{"commit": object{"statusCheckRollup": choose(state != "", object{"state": state}, nil)}}}},
		"latestOpinionatedReviews": object{"nodes": reviews},
		"mergeCommit":              choose(p.MergeCommit != "", object{"oid": p.MergeCommit}, nil),
	}
}

func githubCheck(c Check) object {
	return object{
		"databaseId": c.ID, "name": c.Name, "checkSuite": object{"app": object{"slug": "github-actions"}},
		"conclusion": map[forge.Outcome]any{forge.Passed: "SUCCESS", forge.Failed: "FAILURE"}[c.Outcome],
	}
}
