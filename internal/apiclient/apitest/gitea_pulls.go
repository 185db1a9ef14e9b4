package apitest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/forge"
)

func giteaPullRoutes(h *Host) {
	const repo = "/api/v1/repos/{owner}/shop"
	h.route("GET "+repo, func(c call) any {
		return object{
			"full_name": c.presentName(c.PathValue("owner")), "allow_squash_merge": true,
			"allow_merge_commits": !c.Rules.SquashOnly, "allow_rebase": !c.Rules.SquashOnly,
		}
	})
	h.route("GET "+repo+"/branches/{name}", func(c call) any {
		return object{
			"required_approvals": c.Rules.Approvals, "enable_status_check": len(c.Rules.Required) > 0, "status_check_contexts": c.Rules.Required,
			"effective_branch_protection_name": choose(slices.ContainsFunc(c.Pulls, func(p *Pull) bool { return p.Blocked || p.Behind }), "*", ""),
		}
	})
	h.route("GET "+repo+"/branch_protections/{name}", func(call) any {
		return object{"block_on_outdated_branch": true, "block_on_official_review_requests": true}
	})
	h.route("GET "+repo+"/pulls", func(c call) any {
		return giteaPage(c, each(c.newest(func(p *Pull) bool { return p.State.Live() == (c.param("state") == "open") }), h.giteaPull))
	})
	h.route("POST "+repo+"/pulls", atPresentName(func(c call) any {
		title, draft := strings.CutPrefix(c.text("title"), "WIP: ")
		return h.giteaPull(c.open(c.text("head"), c.text("base"), title, c.text("body"), draft))
	}))
	h.route("GET "+repo+"/pulls/{n}", onPull(func(_ call, p *Pull) any { return h.giteaPull(p) }))
	h.route("PATCH "+repo+"/pulls/{n}", atPresentName(onPull(func(c call, p *Pull) any {
		p.edit(c, "base", "body")
		p.markDraftBy("WIP: ", c)
		return h.giteaPull(p)
	})))
	h.route("POST "+repo+"/pulls/{n}/requested_reviewers", onPull(func(c call, p *Pull) any { return p.addReviewers(c.in.Get("reviewers")) }))
	h.route("POST "+repo+"/pulls/{n}/merge", atPresentName(onPull(func(c call, p *Pull) any {
		return c.merge(p, c.text("head_commit_id"), forge.Method(c.text("Do")))
	})))
	h.route("GET "+repo+"/pulls/{n}/commits", onPull(func(c call, p *Pull) any { return giteaPage(c, p.commits("sha")) }))
	// Each thread is a review of its own, whose id is its index.
	h.route("GET "+repo+"/pulls/{n}/reviews", onPull(func(c call, p *Pull) any {
		reviews := each(p.Reviews, func(r forge.Review) object {
			state := choose(r.Decision == forge.Approved, "APPROVED", "REQUEST_CHANGES")
			return object{"user": object{"login": r.Author}, "state": state, "body": r.Body, "official": true, "submitted_at": r.At}
		})
		if p.Blocked {
			reviews = append(reviews, object{"user": object{"login": Colleague}, "state": "REQUEST_REVIEW", "official": true})
		}
		for i, t := range p.Threads {
			reviews = append(reviews, object{"id": i, "state": "COMMENT", "comments_count": len(t.Comments), "stale": t.Outdated})
		}
		return giteaPage(c, reviews)
	}))
	h.route("GET "+repo+"/pulls/{n}/reviews/{id}/comments", onPull(func(c call, p *Pull) any {
		id := number(c.PathValue("id"))
		thread := p.Threads[id]
		comments := each(thread.Comments, giteaComment)
		for i, comment := range comments {
			comment["id"] = 100*id + i
			comment["path"] = thread.Path
			comment["position"] = thread.Line
			comment["resolver"] = choose(thread.Resolved && i == 0, object{"login": Me}, nil)
		}
		return comments
	}))

	// Each check is a run of its own.
	jobPage := func(check Check) string { return fmt.Sprintf("/%s/actions/runs/%d/jobs/0", Repo, check.ID) }
	h.route("GET "+repo+"/commits/{commit}/status", func(c call) any {
		return object{"statuses": giteaPage(c, each(c.Checks[c.PathValue("commit")], func(check Check) object {
			status := map[forge.Outcome]string{forge.Passed: "success", forge.Failed: "failure", forge.Pending: "pending"}[check.Outcome]
			return object{"context": check.Name, "status": status, "target_url": choose(check.External, "", jobPage(check))}
		}))}
	})
	jobs := func(c call, wanted func(Check) bool) object {
		jobs := []object{}
		for _, p := range c.Pulls {
			for _, check := range c.Checks[p.Head] {
				if wanted(check) {
					jobs = append(jobs, object{"id": check.ID, "html_url": h.Site.String() + jobPage(check)})
				}
			}
		}
		return object{"jobs": giteaPage(c, jobs)}
	}
	h.route("GET "+repo+"/actions/jobs", func(c call) any {
		return choose[any](c.FewPermissions, failure{http.StatusForbidden, "user should be the owner of the repo"}, jobs(c, func(Check) bool { return true }))
	})
	// Only with FewPermissions is a run's id the number in its page's address, so that both ways to a log are tested.
	h.route("GET "+repo+"/actions/runs/{n}/jobs", func(c call) any {
		return jobs(c, func(check Check) bool { return c.FewPermissions && check.ID == number(c.PathValue("n")) })
	})
	h.route("GET "+repo+"/actions/jobs/{n}/logs", func(c call) any { return c.log(number(c.PathValue("n"))) })
}

func giteaComment(c Comment) object {
	return object{"id": c.id(), "user": object{"login": c.Author}, "body": c.Body, "created_at": c.At}
}

func (h *Host) giteaPull(p *Pull) object {
	return object{
		"number": p.Number, "html_url": fmt.Sprintf("%s/pulls/%d", h.Repo().URL(), p.Number), "title": p.Title, "body": p.Body,
		"state": choose(p.State.Live(), "open", "closed"), "merged": p.State == forge.Merged, "draft": p.State == forge.Draft,
		"head":      object{"label": p.Branch, "sha": p.Head, "repo": object{"full_name": h.world.sourceOf(p)}},
		"base":      object{"ref": p.Base, "sha": "latest", "repo": object{"full_name": h.world.presentName("acme")}},
		"mergeable": !p.Conflicts && p.State == forge.Open, "merge_commit_sha": p.MergeCommit, "merge_base": choose(p.Behind, "earlier", "latest"),
	}
}
