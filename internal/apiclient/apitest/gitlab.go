package apitest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/forge"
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
	h.route("GET "+project, func(call) any {
		return object{"id": 1, "path_with_namespace": Repo, "issues_enabled": true, "issues_access_level": "enabled"}
	})
	h.route("GET "+project+"/issues/{n}", onIssue(func(_ call, i Issue) any { return issue(i) }))
	h.route("PUT "+project+"/issues/{n}", onIssue(func(c call, i Issue) any { return issue(c.assign(i, c.text("assignee_ids.0") == "1")) }))
	h.route("GET "+project+"/members/all/2", func(call) any { return object{"username": Colleague, "access_level": 30} })
	h.route("POST "+project+"/issues", func(c call) any {
		return issue(c.AddIssue(Issue{Title: c.text("title"), Body: c.text("description")}))
	})
	h.route("POST "+project+"/merge_requests", func(c call) any {
		title, draft := strings.CutPrefix(c.text("title"), "Draft: ")
		p := c.open(c.text("source_branch"), c.text("target_branch"), title, c.text("description"), draft)
		p.Fork = c.PathValue("project") != Repo && c.text("target_project_id") == "1"
		return object{"iid": p.Number}
	})
	h.route("PUT "+project+"/merge_requests/{n}", onPull(func(c call, p *Pull) any {
		p.Base = c.text("target_branch")
		return object{"iid": p.Number}
	}))
	h.route("PUT "+project+"/merge_requests/{n}/merge", onPull(func(c call, p *Pull) any {
		return c.merge(p, c.text("sha"), choose(c.in.Get("squash").Bool(), forge.Squash, forge.MergeCommit))
	}))
	h.route("GET "+project+"/jobs/{n}/trace", func(c call) any { return c.log(number(c.PathValue("n"))) })

	inProject := func(field string, value any) object { return object{"project": object{field: value}} }
	request := func(render func(call, *Pull) object) func(call) object {
		return func(c call) object {
			if p := c.Pull(number(c.text("iid"))); p != nil {
				return inProject("mergeRequest", render(c, p))
			}
			return inProject("mergeRequest", nil)
		}
	}
	h.graphql("/api/graphql", map[string]func(call) object{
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
		"Get": request(func(_ call, p *Pull) object { return h.gitlabRequest(p) }),
		"Find": func(c call) object {
			pulls := c.newest(func(p *Pull) bool {
				return slices.ContainsFunc(c.in.Get("branches").Array(), func(b gjson.Result) bool { return b.String() == p.Branch })
			})
			return inProject("mergeRequests", connection(each(pulls, h.gitlabRequest), c.text("after")))
		},
		"Checks": request(func(c call, p *Pull) object {
			jobs := each(c.Checks[p.Head], func(check Check) object {
				id := fmt.Sprintf("gid://gitlab/Ci::Build/%d", check.ID)
				return object{"id": id, "name": check.Name, "status": gitlabStatus(check.Outcome), "project": object{"fullPath": Repo}}
			})
			return object{"headPipeline": object{"jobs": connection(jobs, c.text("after"))}}
		}),
		"Notes": request(func(c call, p *Pull) object {
			notes := []object{{"resolvable": false, "resolved": false, "body": "added 1 commit"}}
			for _, t := range p.Threads {
				for _, note := range each(t.Comments, gitlabNote) {
					note["resolvable"] = true
					note["resolved"] = t.Resolved
					note["position"] = object{"filePath": t.Path, "newLine": t.Line}
					notes = append(notes, note)
				}
			}
			return object{"notes": connection(notes, c.text("after"))}
		}),
	})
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

func gitlabNote(c Comment) object {
	return object{"body": c.Body, "author": object{"username": c.Author}, "maxAccessLevelOfAuthor": choose[any](c.member(), "Developer", nil)}
}

func gitlabStatus(outcome forge.Outcome) string {
	return map[forge.Outcome]string{forge.Passed: "SUCCESS", forge.Failed: "FAILED", forge.Pending: "RUNNING"}[outcome]
}

func (h *Host) gitlabRequest(p *Pull) object {
	approvers := []object{}
	reviewers := []object{}
	for _, review := range p.Reviews {
		if review.Verdict == forge.Approved {
			approvers = append(approvers, object{"username": review.Author})
		} else {
			reviewers = append(reviewers, object{"username": review.Author, "mergeRequestInteraction": object{"reviewState": "REQUESTED_CHANGES"}})
		}
	}
	status := gitlabStatus(h.world.outcome(p))
	return object{
		"iid": strconv.Itoa(p.Number), "webUrl": fmt.Sprintf("%s/-/merge_requests/%d", h.Repo().URL(), p.Number), "title": p.Title,
		"state": choose(p.State.Live(), "opened", p.State), "draft": p.State == forge.Draft,
		"sourceBranch": p.Branch, "targetBranch": p.Base, "diffHeadSha": p.Head, "sourceProject": object{"fullPath": p.sourceOwner() + "/shop"},
		"headPipeline": choose(status != "", object{"status": status}, nil), "mergeCommitSha": p.MergeCommit,
		"approvedBy": object{"nodes": approvers}, "reviewers": object{"nodes": reviewers},
	}
}
