package apitest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/forge"
)

// gitlabRequestRoutes adds the routes of REST, and gives the operations of GraphQL.
func gitlabRequestRoutes(h *Host) map[string]func(call) object {
	const project = "/api/v4/projects/{project}"
	write := func(pattern string, answer func(call) any) {
		h.route(pattern, func(c call) any {
			if owner, _, _ := strings.Cut(c.PathValue("project"), "/"); c.presentName(owner) != c.PathValue("project") {
				return failure{http.StatusMethodNotAllowed, "Non GET methods are not allowed for moved projects"}
			}
			return answer(c)
		})
	}
	write("POST "+project+"/merge_requests", func(c call) any {
		title, draft := strings.CutPrefix(c.text("title"), "Draft: ")
		p := c.open(c.text("source_branch"), c.text("target_branch"), title, c.text("description"), draft)
		p.Fork = c.PathValue("project") == Stranger+"/shop" && c.text("target_project_id") == "1"
		return object{"iid": p.Number}
	})
	write("PUT "+project+"/merge_requests/{n}", onPull(func(c call, p *Pull) any {
		p.edit(c, "target_branch", "description")
		p.markDraftBy("Draft: ", c)
		return object{"iid": p.Number}
	}))
	write("PUT "+project+"/merge_requests/{n}/merge", onPull(func(c call, p *Pull) any {
		if p.Queued = c.Rules.Queue && c.in.Get("auto_merge").Bool(); p.Queued {
			return object{}
		}
		return c.merge(p, c.text("sha"), choose(c.in.Get("squash").Bool(), forge.Squash, forge.MergeCommit))
	}))
	h.route("GET "+project+"/jobs/{n}/trace", func(c call) any { return c.log(number(c.PathValue("n"))) })

	inProject := func(c call, field string, value any) object {
		owner, _, _ := strings.Cut(c.text("source"), "/")
		return object{"project": object{field: value, "fullPath": c.presentName("acme")}, "source": object{"fullPath": c.presentName(owner)}}
	}
	request := func(render func(call, *Pull) object) func(call) object {
		return func(c call) object {
			if p := c.Pull(number(c.text("iid"))); p != nil {
				return inProject(c, "mergeRequest", render(c, p))
			}
			return inProject(c, "mergeRequest", nil)
		}
	}
	return map[string]func(call) object{
		"Names": func(c call) object { return inProject(c, "id", "gid://gitlab/Project/1") },
		"Get":   request(func(_ call, p *Pull) object { return h.gitlabRequest(p) }),
		"Find": func(c call) object {
			pulls := c.newest(func(p *Pull) bool {
				return slices.ContainsFunc(c.in.Get("branches").Array(), func(b gjson.Result) bool { return b.String() == p.Branch })
			})
			return inProject(c, "mergeRequests", connection(each(pulls, h.gitlabRequest), c.text("after")))
		},
		"Recent": func(c call) object {
			return inProject(c, "mergeRequests", object{"nodes": each(c.newest(func(p *Pull) bool { return p.State == forge.Merged }), h.gitlabRequest)})
		},
		"Commits": request(func(c call, p *Pull) object { return object{"commits": connection(p.commits("sha"), c.text("after"))} }),
		"Reviewers": func(c call) object {
			p := c.Pull(number(c.text("iid")))
			p.addReviewers(c.in.Get("names"))
			reviewers := each(p.Reviewers, func(name string) object { return object{"username": name} })
			return object{"mergeRequestSetReviewers": object{"mergeRequest": object{"reviewers": object{"nodes": reviewers}}}}
		},
		"Checks": request(func(c call, p *Pull) object {
			jobs := each(c.Checks[p.Head], func(check Check) object {
				id := fmt.Sprintf("gid://gitlab/Ci::Build/%d", check.ID)
				return object{"id": id, "name": check.Name, "status": gitlabStatus(check.Outcome, check.Held), "project": object{"fullPath": Repo}}
			})
			return object{"headPipeline": object{"jobs": connection(jobs, c.text("after"))}}
		}),
		"Notes": request(func(c call, p *Pull) object {
			notes := append(each(p.Conversation, gitlabNote), object{"system": true, "body": "added 1 commit"})
			for _, t := range p.Threads {
				for _, note := range each(t.Comments, gitlabNote) {
					note["resolvable"] = true
					note["resolved"] = t.Resolved
					note["position"] = object{"filePath": t.Path, "newLine": t.Line, "diffRefs": object{"headSha": choose(t.Outdated, "earlier", p.Head)}}
					notes = append(notes, note)
				}
			}
			return object{"diffHeadSha": p.Head, "notes": connection(notes, c.text("after"))}
		}),
	}
}

// markDraftBy is for a forge on which a new title decides whether a pull request is a draft.
func (p *Pull) markDraftBy(prefix string, c call) {
	if title, draft := strings.CutPrefix(c.text("title"), prefix); title != "" {
		p.Title = title
		p.State = choose(draft, forge.Draft, forge.Open)
	}
}

func gitlabNote(c Comment) object {
	return object{
		"id": strconv.Itoa(c.id()), "body": c.Body, "createdAt": c.At, "author": object{"username": c.Author, "bot": c.Bot},
		"maxAccessLevelOfAuthor": choose[any](c.member(), "Developer", nil),
	}
}

func gitlabStatus(outcome forge.Outcome, held bool) string {
	return choose(held, "MANUAL", map[forge.Outcome]string{forge.Passed: "SUCCESS", forge.Failed: "FAILED", forge.Pending: "RUNNING"}[outcome])
}

func (h *Host) gitlabRequest(p *Pull) object {
	w := &h.world
	approvers := []object{}
	reviewers := []object{}
	for _, review := range p.Reviews {
		if review.Decision == forge.Approved {
			approvers = append(approvers, object{"username": review.Author})
		} else {
			reviewers = append(reviewers, object{"username": review.Author, "mergeRequestInteraction": object{"reviewState": "REQUESTED_CHANGES"}})
		}
	}
	status := gitlabStatus(w.outcome(p), slices.ContainsFunc(w.Checks[p.Head], func(c Check) bool { return c.Held }))
	return object{
		"iid": strconv.Itoa(p.Number), "webUrl": fmt.Sprintf("%s/-/merge_requests/%d", h.Repo().URL(), p.Number), "title": p.Title, "description": p.Body,
		"state": choose(p.State.Live(), "opened", p.State), "draft": p.State == forge.Draft,
		"sourceBranch": p.Branch, "targetBranch": p.Base, "diffHeadSha": p.Head,
		"sourceProject": object{"fullPath": w.sourceOf(p)}, "targetProject": object{"fullPath": w.presentName("acme")},
		"headPipeline": choose(status != "", object{"status": status}, nil), "mergeCommitSha": p.MergeCommit,
		"approvedBy": object{"nodes": approvers}, "reviewers": object{"nodes": reviewers}, "conflicts": p.Conflicts,
		"detailedMergeStatus":          choose(w.lacksApproval(p), "NOT_APPROVED", choose(p.Blocked, "DISCUSSIONS_NOT_RESOLVED", choose(p.Behind, "NEED_REBASE", "MERGEABLE"))),
		"availableAutoMergeStrategies": choose(w.Rules.Queue, []string{"merge_train"}, nil),
		"autoMergeEnabled":             p.Queued, "autoMergeStrategy": choose[any](p.Queued, "merge_train", nil),
	}
}
