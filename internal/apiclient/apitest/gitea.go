package apitest

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/forge"
)

// Gitea is a Gitea with Actions.
func Gitea() Service {
	return Service{routes: giteaRoutes, value: "token " + Token, login: []string{"GITEA_TOKEN=" + Token}, limit: tooManyRequests}
}

func giteaRoutes(h *Host) {
	const repo = "/api/v1/repos/" + Repo
	page := func(c call, items []object) []object { return pageAt(items, (number(c.param("page"))-1)*pageSize) }
	jobPage := func(check Check) string { return fmt.Sprintf("/%s/actions/runs/%d/jobs/0", Repo, check.ID) }

	h.route("GET /api/v1/user", func(call) any { return object{"login": Me} })
	h.route("GET "+repo+"/assignees", func(call) any { return []object{{"login": Me}, {"login": Colleague}} })
	h.route("GET "+repo+"/issues", func(c call) any { return page(c, each(c.mine(), giteaIssue)) })
	h.route("POST "+repo+"/issues", func(c call) any {
		return giteaIssue(c.assign(c.AddIssue(Issue{Title: c.text("title"), Body: c.text("body")}), c.text("assignees.0") == Me))
	})
	h.route("GET "+repo+"/issues/{n}/dependencies", onIssue(func(c call, i Issue) any {
		return choose[any](c.LacksBlockers, notFound(), page(c, c.blockers(i, giteaIssue)))
	}))
	h.route("GET "+repo+"/issues/{n}", onIssue(func(_ call, i Issue) any { return giteaIssue(i) }))
	h.route("GET "+repo+"/issues/{n}/comments", onIssue(func(_ call, i Issue) any { return each(i.Comments, giteaComment) }))

	h.route("GET "+repo+"/pulls", func(c call) any {
		return page(c, each(c.newest(func(p *Pull) bool { return p.State.Live() == (c.param("state") == "open") }), h.giteaPull))
	})
	h.route("POST "+repo+"/pulls", func(c call) any {
		title, draft := strings.CutPrefix(c.text("title"), "WIP: ")
		return h.giteaPull(c.open(c.text("head"), c.text("base"), title, c.text("body"), draft))
	})
	h.route("GET "+repo+"/pulls/{n}", onPull(func(_ call, p *Pull) any { return h.giteaPull(p) }))
	h.route("PATCH "+repo+"/pulls/{n}", onPull(func(c call, p *Pull) any {
		p.Base = c.text("base")
		return h.giteaPull(p)
	}))
	h.route("POST "+repo+"/pulls/{n}/merge", onPull(func(c call, p *Pull) any {
		return c.merge(p, c.text("head_commit_id"), forge.Method(c.text("Do")))
	}))
	// Each thread is a review of its own, whose id is its index.
	h.route("GET "+repo+"/pulls/{n}/reviews", onPull(func(c call, p *Pull) any {
		reviews := each(p.Reviews, func(r forge.Review) object {
			return object{"user": object{"login": r.Author}, "state": choose(r.Verdict == forge.Approved, "APPROVED", "REQUEST_CHANGES"), "body": r.Body}
		})
		for i, t := range p.Threads {
			reviews = append(reviews, object{"id": i, "state": "COMMENT", "comments_count": len(t.Comments)})
		}
		return page(c, reviews)
	}))
	h.route("GET "+repo+"/pulls/{n}/reviews/{id}/comments", onPull(func(c call, p *Pull) any {
		id := number(c.PathValue("id"))
		thread := p.Threads[id]
		comments := each(thread.Comments, giteaComment)
		for i, comment := range comments {
			comment["id"] = 100*id + i
			comment["pull_request_review_id"] = id
			comment["path"] = thread.Path
			comment["position"] = thread.Line
			comment["resolver"] = choose(thread.Resolved && i == 0, object{"login": Me}, nil)
		}
		return comments
	}))
	h.route("GET "+repo+"/commits/{commit}/status", func(c call) any {
		return object{"statuses": page(c, each(c.Checks[c.PathValue("commit")], func(check Check) object {
			status := map[forge.Outcome]string{forge.Passed: "success", forge.Failed: "failure", forge.Pending: "pending"}[check.Outcome]
			return object{"context": check.Name, "status": status, "target_url": jobPage(check)}
		}))}
	})
	h.route("GET "+repo+"/actions/jobs", func(c call) any {
		jobs := []object{}
		for _, p := range c.Pulls {
			jobs = append(jobs, each(c.Checks[p.Head], func(check Check) object {
				return object{"id": check.ID, "html_url": h.Site.String() + jobPage(check)}
			})...)
		}
		return object{"jobs": page(c, jobs)}
	})
	h.route("GET "+repo+"/actions/jobs/{n}/logs", func(c call) any { return c.log(number(c.PathValue("n"))) })
}

func giteaIssue(i Issue) object {
	return object{
		"number": i.Number, "title": i.Title, "body": i.Body, "state": choose(i.Closed, "closed", "open"),
		"assignees": choose(i.Mine, []object{{"login": Me}}, nil),
		"user":      object{"login": i.author().Author}, "labels": i.labels("name"), "repository": object{"full_name": Repo},
	}
}

func giteaComment(c Comment) object { return object{"user": object{"login": c.Author}, "body": c.Body} }

func (h *Host) giteaPull(p *Pull) object {
	return object{
		"number": p.Number, "html_url": fmt.Sprintf("%s/pulls/%d", h.Repo().URL(), p.Number), "title": p.Title,
		"state": choose(p.State.Live(), "open", "closed"), "merged": p.State == forge.Merged, "draft": p.State == forge.Draft,
		"head": object{"label": p.Branch, "sha": p.Head, "repo": object{"full_name": p.sourceOwner() + "/shop"}},
		"base": object{"ref": p.Base}, "merge_commit_sha": p.MergeCommit,
	}
}
