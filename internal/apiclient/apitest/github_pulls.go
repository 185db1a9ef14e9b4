package apitest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/forge"
)

// githubPullRoutes adds the routes of REST, and gives the operations of GraphQL.
func githubPullRoutes(h *Host) map[string]func(call) object {
	const repo = "/api/v3/repos/{owner}/shop"
	h.route("POST "+repo+"/pulls", atPresentName(func(c call) any {
		return object{"number": c.open(c.text("head"), c.text("base"), c.text("title"), c.text("body"), c.in.Get("draft").Bool()).Number}
	}))
	h.route("PATCH "+repo+"/pulls/{n}", atPresentName(onPull(func(c call, p *Pull) any {
		p.edit(c, "base", "body")
		return object{"number": p.Number}
	})))
	h.route("POST "+repo+"/pulls/{n}/requested_reviewers", onPull(func(c call, p *Pull) any { return p.addReviewers(c.in.Get("reviewers")) }))
	h.route("PUT "+repo+"/pulls/{n}/merge", atPresentName(onPull(func(c call, p *Pull) any {
		if p.InStack {
			return failure{http.StatusForbidden, "Stacked pull requests cannot be merged here"}
		}
		return c.merge(p, c.text("sha"), forge.Method(c.text("merge_method")))
	})))
	h.route("PUT "+repo+"/pulls/{n}/merge-async", onPull(func(c call, p *Pull) any {
		c.merge(p, c.text("sha"), forge.Method(c.text("merge_method")))
		return object{"status": "pending", "details": object{"uuid": "u1"}}
	}))
	h.route("GET "+repo+"/pulls/{n}/merge-async/u1", onPull(func(_ call, p *Pull) any {
		return object{"status": choose(p.State == forge.Merged, "merged", "failed"), "details": object{"message": "The head has moved"}}
	}))
	h.route("GET "+repo+"/actions/jobs/{n}/logs", func(c call) any { return c.log(number(c.PathValue("n"))) })
	h.route("GET "+repo+"/actions/runs", func(c call) any {
		return object{"workflow_runs": each(c.Checks[c.param("head_sha")], func(check Check) object {
			suite := githubSuite(check)
			return object{"id": check.ID, "workflow_id": check.ID, "event": "push", "name": check.Name, "status": suite["status"], "conclusion": suite["conclusion"]}
		})}
	})
	h.route("GET "+repo+"/actions/runs/{n}/jobs", func(c call) any {
		return object{"jobs": []object{{"id": number(c.PathValue("n")), "name": "job", "conclusion": "failure"}}}
	})

	inRepository := func(fields object) object { return object{"repository": fields} }
	inCommit := func(fields object) object { return inRepository(object{"object": fields}) }
	source := func(c call) object { return object{"nameWithOwner": c.presentName(c.text("sourceOwner"))} }
	pull := func(render func(call, *Pull) object) func(call) object {
		return func(c call) object {
			if p := c.Pull(number(c.text("number"))); p != nil {
				return inRepository(object{"pullRequest": render(c, p)})
			}
			return object{"data": nil, "errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a PullRequest."}}}
		}
	}
	list := func(field string, items func(*Pull) []object) func(call) object {
		return pull(func(c call, p *Pull) object { return object{field: connection(items(p), c.text("after"))} })
	}
	withDenials := func(answer func(call) object) func(call) object {
		return func(c call) object {
			if !c.FewPermissions {
				return answer(c)
			}
			path := strings.Split("repository.pullRequest.commits.nodes.0.commit.checkSuites", ".")
			return object{"data": answer(c), "errors": []object{{"type": "FORBIDDEN", "path": path, "message": "Resource not accessible by personal access token"}}}
		}
	}
	return map[string]func(call) object{
		"Get": withDenials(pull(func(_ call, p *Pull) object { return h.githubPull(p) })),
		"ID":  pull(func(_ call, p *Pull) object { return object{"id": strconv.Itoa(p.Number)} }),
		"Find": withDenials(func(c call) object {
			fields := object{}
			for name, branch := range c.in.Map() {
				if index, isBranch := strings.CutPrefix(name, "b"); isBranch {
					for alias, live := range map[string]bool{"open": true, "done": false} {
						pulls := c.newest(func(p *Pull) bool { return p.Branch == branch.String() && p.State.Live() == live })
						fields[alias+index] = object{"nodes": each(pulls, h.githubPull)}
					}
				}
			}
			return object{"repository": fields, "source": source(c)}
		}),
		"Names": func(c call) object {
			return object{"repository": object{"nameWithOwner": c.presentName("acme")}, "source": source(c)}
		},
		"Recent": func(c call) object {
			return inRepository(object{"pullRequests": object{"nodes": each(c.newest(func(p *Pull) bool { return p.State == forge.Merged }), h.githubPull)}})
		},
		"Methods": func(c call) object {
			return inRepository(object{"mergeCommitAllowed": !c.Rules.SquashOnly, "squashMergeAllowed": true, "rebaseMergeAllowed": !c.Rules.SquashOnly})
		},
		"Enqueue": func(c call) object {
			p := c.Pull(number(c.text("id")))
			p.Queued = p.Head == c.text("head")
			return object{"enqueuePullRequest": object{}}
		},
		"Stack": pull(func(c call, p *Pull) object {
			entries := each(c.newest(func(p *Pull) bool { return p.InStack }), func(p *Pull) object { return object{"position": p.Number, "pullRequest": h.githubPull(p)} })
			return object{"stackEntry": choose(p.InStack, object{"position": p.Number, "stack": object{"entries": object{"nodes": entries}}}, nil)}
		}),
		"Contexts": func(c call) object {
			return inCommit(object{"statusCheckRollup": object{"contexts": connection(githubJobs(c.Checks[c.text("commit")]), c.text("after"))}})
		},
		"Suites": func(c call) object {
			return inCommit(object{"checkSuites": connection(each(c.Checks[c.text("commit")], githubSuite), c.text("after"))})
		},
		"Commits": list("commits", func(p *Pull) []object {
			return each(p.commits("oid"), func(commit object) object { return object{"commit": commit} })
		}),
		"Reviews":      list("reviews", func(*Pull) []object { return []object{} }),
		"Conversation": list("comments", func(p *Pull) []object { return each(p.Conversation, githubComment) }),
		"Threads": list("reviewThreads", func(p *Pull) (threads []object) {
			for i, t := range p.Threads {
				threads = append(threads, object{
					"id": fmt.Sprintf("%d/%d", p.Number, i), "isResolved": t.Resolved, "isOutdated": t.Outdated, "path": t.Path,
					choose(t.Outdated, "originalLine", "line"): t.Line, "comments": connection(each(t.Comments, githubComment), ""),
				})
			}
			return threads
		}),
		"Thread": func(c call) object {
			pull, index, _ := strings.Cut(c.text("id"), "/")
			comments := c.Pull(number(pull)).Threads[number(index)].Comments
			return object{"node": object{"comments": connection(each(comments, githubComment), c.text("after"))}}
		},
	}
}

func githubComment(c Comment) object {
	return object{
		"id": strconv.Itoa(c.id()), "author": object{"login": c.Author, "__typename": choose(c.Bot, "Bot", "User")},
		"authorAssociation": choose(c.member(), "COLLABORATOR", "CONTRIBUTOR"), "body": c.Body, "createdAt": c.At,
	}
}

func (h *Host) githubPull(p *Pull) object {
	w := &h.world
	checks := w.Checks[p.Head]
	sum := map[forge.Outcome]string{forge.Passed: "SUCCESS", forge.Failed: "FAILURE", forge.Pending: "PENDING"}[w.outcome(p)]
	commit := object{"oid": p.Head, "checkSuites": connection(each(checks, githubSuite), "")}
	if sum != "" {
		commit["statusCheckRollup"] = object{"state": sum, "contexts": connection(githubJobs(checks), "")}
	}
	if w.FewPermissions {
		commit = object{"oid": p.Head, "statusCheckRollup": choose(sum != "", object{"state": sum}, nil)}
	}
	reviews := each(p.Reviews, func(r forge.Review) object {
		return object{"author": object{"login": r.Author}, "state": strings.ToUpper(string(r.Decision)), "body": r.Body, "submittedAt": r.At}
	})
	required := each(w.Rules.Required, func(name string) object { return object{"context": name} })
	return object{
		"number": p.Number, "url": fmt.Sprintf("%s/pull/%d", h.Repo().URL(), p.Number), "title": p.Title, "body": p.Body,
		"state": choose(p.State.Live(), "OPEN", strings.ToUpper(string(p.State))), "isDraft": p.State == forge.Draft,
		"headRefName": p.Branch, "baseRefName": p.Base, "headRefOid": p.Head, "isCrossRepository": p.Fork,
		"headRepository": object{"nameWithOwner": w.sourceOf(p)}, "repository": object{"nameWithOwner": w.presentName("acme")},
		"mergeCommit":              choose(p.MergeCommit != "", object{"oid": p.MergeCommit}, nil),
		"commits":                  object{"nodes": []object{{"commit": commit}}},
		"latestOpinionatedReviews": object{"nodes": reviews},
		"reviewDecision":           choose[any](w.lacksApproval(p), "REVIEW_REQUIRED", nil),
		"mergeStateStatus":         choose(p.Conflicts, "DIRTY", choose(p.Blocked || w.lacksApproval(p), "BLOCKED", choose(p.Behind, "BEHIND", "CLEAN"))),
		"isMergeQueueEnabled":      w.Rules.Queue, "isInMergeQueue": p.Queued,
		"baseRef": object{"rules": object{"nodes": []object{{"parameters": nil}, {"parameters": object{"requiredStatusChecks": required}}}}},
	}
}

// githubSuite makes each check a workflow of its own.
func githubSuite(c Check) object {
	conclusion := map[forge.Outcome]any{forge.Passed: "SUCCESS", forge.Failed: "FAILURE"}[c.Outcome]
	if c.Held {
		conclusion = "ACTION_REQUIRED"
	}
	return object{
		"databaseId": c.ID, "status": choose(conclusion == nil, "IN_PROGRESS", "COMPLETED"), "conclusion": conclusion,
		"workflowRun": object{"event": "pull_request", "workflow": object{"databaseId": c.ID, "name": c.Name}},
	}
}

// githubJobs has none for a workflow that awaits approval.
func githubJobs(checks []Check) []object {
	return each(slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.Held }), func(c Check) object {
		suite := object{"databaseId": c.ID, "app": object{"slug": "github-actions"}}
		return object{"databaseId": c.ID, "name": c.Name, "checkSuite": suite, "conclusion": githubSuite(c)["conclusion"]}
	})
}
