package apitest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (i Issue) author() Comment { return Comment{Author: choose(i.ByStranger, Stranger, Colleague)} }

func (i Issue) labels(field string) []object {
	return each(i.Labels, func(name string) object { return object{field: name} })
}

func (w *World) blockers(i Issue, render func(Issue) object) []object {
	return each(i.BlockedBy, func(number int) object { return render(w.Issues[number-1]) })
}

// assign makes the issue Mine, if that is who is named.
func (w *World) assign(i Issue, isMe bool) Issue {
	w.Issues[i.Number-1].Mine = isMe && !w.IgnoresAssignees
	return w.Issues[i.Number-1]
}

// withBlockers is for a GraphQL operation that may ask for a field that the server lacks.
func withBlockers(field string, answer func(call) object) func(call) object {
	return func(c call) object {
		if c.LacksBlockers && strings.Contains(c.Requests[len(c.Requests)-1].query(), field) {
			return object{"errors": []object{{"message": "Field '" + field + "' doesn't exist on type 'Issue'"}}}
		}
		return answer(c)
	}
}

// The services that have issues only.

// Linear reports a rate limit under the status 400.
func Linear() Service {
	return Service{
		routes: linearRoutes,
		value:  Token,
		login:  []string{"LINEAR_API_TOKEN=" + Token},
		limit: func(w http.ResponseWriter) {
			w.Header().Set("X-RateLimit-Requests-Reset", strconv.FormatInt(time.Now().UnixMilli()+300_000, 10))
			w.WriteHeader(http.StatusBadRequest)
			write(w, object{"errors": []object{{"message": "Slow down", "extensions": object{"code": "RATELIMITED"}}}})
		},
	}
}

func linearRoutes(h *Host) {
	link := func(i Issue) object {
		return object{"identifier": i.key(), "url": h.Site.String() + "/acme/issue/" + i.key()}
	}
	summary := func(i Issue) object {
		fields := link(i)
		fields["title"] = i.Title
		fields["state"] = object{"name": choose(i.Closed, "Closed", "Open")}
		return fields
	}
	issue := func(render func(call, Issue) object) func(call) object {
		return func(c call) object {
			if i, found := c.issue(number(c.text("key"))); found {
				return object{"issue": render(c, i)}
			}
			return object{"data": nil, "errors": []object{{"message": "Entity not found: Issue", "extensions": object{"code": "INPUT_ERROR"}}}}
		}
	}
	relations := func(c call, i Issue, after string) object {
		blocks := c.blockers(i, func(other Issue) object {
			state := object{"type": choose(other.Closed, "completed", "started")}
			return object{"type": "blocks", "issue": object{"identifier": other.key(), "title": other.Title, "state": state}}
		})
		return connection(append([]object{{"type": "related", "issue": object{"identifier": "HR-1"}}}, blocks...), after)
	}
	h.graphql("/graphql", map[string]func(call) object{
		"Me":       func(call) object { return object{"viewer": object{"id": "user-1"}} },
		"Blockers": issue(func(c call, i Issue) object { return object{"inverseRelations": relations(c, i, c.text("after"))} }),
		"Issue": issue(func(_ call, i Issue) object {
			fields := summary(i)
			fields["description"] = choose[any](i.Body != "", i.Body, nil)
			fields["assignee"] = choose(i.Mine, object{"displayName": Me}, nil)
			return fields
		}),
		"Comments": issue(func(c call, i Issue) object {
			var newestFirst []object
			for n, comment := range slices.Backward(i.Comments) {
				author := choose(comment.member(), "user", "externalUser")
				at := fmt.Sprintf("2026-01-01T00:00:%02dZ", n)
				newestFirst = append(newestFirst, object{"body": comment.Body, "createdAt": at, author: object{"displayName": comment.Author}})
			}
			return object{"comments": connection(append([]object{}, newestFirst...), c.text("after"))}
		}),
		"Mine": func(c call) object {
			mine := each(c.mine(), func(i Issue) object {
				fields := summary(i)
				fields["labels"] = object{"nodes": i.labels("name")}
				fields["inverseRelations"] = relations(c, i, "")
				fields["creator"] = object{"app": false}
				fields["externalUserCreator"] = choose(i.ByStranger, object{"id": "outside-1"}, nil)
				return fields
			})
			return object{"viewer": object{"assignedIssues": connection(mine, c.text("after"))}}
		},
		"Team": func(c call) object {
			return object{"teams": object{"nodes": choose(c.text("filter.key.eqIgnoreCase") == Prefix, []object{{"id": "team-1"}}, []object{})}}
		},
		"Create": func(c call) object {
			if c.text("input.teamId") != "team-1" {
				return object{"errors": []object{{"message": "teamId must be a UUID"}}}
			}
			made := c.AddIssue(Issue{Title: c.text("input.title"), Body: c.text("input.description"), Mine: c.text("input.assigneeId") == "user-1"})
			return object{"issueCreate": object{"issue": link(made)}}
		},
	})
}

// YouTrack has a second project, in which the user has an issue too. Its fields have German names.
func YouTrack() Service {
	return Service{routes: youtrackRoutes, value: "Bearer " + Token, login: []string{"YOUTRACK_API_TOKEN=" + Token}, limit: tooManyRequests}
}

func youtrackRoutes(h *Host) {
	shop := object{"id": "0-2", "shortName": Prefix}
	other := object{"id": "0-1", "shortName": "HR"}
	page := func(c call, items []object) []object { return pageAt(items, number(c.param("$skip"))) }
	issue := func(i Issue) object {
		team := object{"bundle": object{"aggregatedUsers": []object{{"login": Me}, {"login": Colleague}}}}
		depend := object{"sourceToTarget": "is required for", "targetToSource": "depends on"}
		blockers := h.world.blockers(i, func(other Issue) object {
			return object{"idReadable": other.key(), "summary": other.Title, "resolved": choose[any](other.Closed, 1, nil)}
		})
		return object{
			"idReadable": i.key(), "summary": i.Title, "description": i.Body, "project": shop,
			"reporter": object{"login": i.author().Author}, "tags": i.labels("name"),
			"links": []object{
				{"direction": "OUTWARD", "linkType": depend, "issues": []object{{"idReadable": "HR-1"}}},
				{"direction": "INWARD", "linkType": depend, "issues": blockers},
			},
			"customFields": []object{
				{"$type": "SingleEnumIssueCustomField", "name": "Priorität", "value": object{"name": "Normal"}},
				{"$type": "StateIssueCustomField", "name": "Status", "value": object{"name": choose(i.Closed, "Closed", "Open")}},
				{"$type": "SingleUserIssueCustomField", "name": "Bearbeiter", "value": choose(i.Mine, object{"fullName": Me}, nil), "projectCustomField": team},
			},
		}
	}
	h.route("POST /api/commands", func(c call) any {
		i, _ := c.issue(number(c.text("issues.0.idReadable")))
		if !c.assign(i, c.text("query") == "for me").Mine {
			return failure{http.StatusBadRequest, "Assignee expected: me"}
		}
		return object{}
	})
	h.route("GET /api/admin/projects", func(c call) any { return page(c, []object{other, shop}) })
	h.route("GET /api/issues", func(c call) any {
		return page(c, append(each(c.mine(), issue), object{"idReadable": "HR-1", "project": other}))
	})
	h.route("POST /api/issues", func(c call) any {
		if c.text("project.id") != shop["id"] {
			return failure{http.StatusBadRequest, "Invalid structure of entity id"}
		}
		return issue(c.AddIssue(Issue{Title: c.text("summary"), Body: c.text("description")}))
	})
	h.route("GET /api/issues/{n}", onIssue(func(_ call, i Issue) any { return issue(i) }))
	h.route("GET /api/issues/{n}/comments", onIssue(func(c call, i Issue) any {
		return page(c, each(i.Comments, func(comment Comment) object {
			return object{"text": comment.Body, "author": object{"login": comment.Author, "fullName": comment.Author}}
		}))
	}))
}

// Jira has a second project, in which the user has an issue too.
func Jira() Service {
	const email = "dev@example.com"
	return Service{
		routes: jiraRoutes,
		value:  "Basic " + base64.StdEncoding.EncodeToString([]byte(email+":"+Token)),
		login:  []string{"JIRA_EMAIL=" + email, "JIRA_API_TOKEN=" + Token},
		limit:  tooManyRequests,
	}
}

func jiraRoutes(h *Host) {
	const api = "/rest/api/3"
	document := func(text string) object {
		paragraph := object{"type": "paragraph", "content": []object{{"type": "text", "text": text}}}
		return choose(text != "", object{"type": "doc", "version": 1, "content": []object{paragraph}}, nil)
	}
	summary := func(i Issue) object {
		status := object{"name": choose(i.Closed, "Closed", "Open"), "statusCategory": object{"key": choose(i.Closed, "done", "new")}}
		return object{"key": i.key(), "fields": object{"summary": i.Title, "status": status}}
	}
	user := func(author Comment) object {
		return object{"displayName": author.Author, "accountType": choose(author.member(), "atlassian", "customer")}
	}
	listed := func(i Issue) object {
		blocks := object{"name": "Blocks", "inward": "is blocked by", "outward": "blocks"}
		links := h.world.blockers(i, func(other Issue) object { return object{"type": blocks, "inwardIssue": summary(other)} })
		issue := summary(i)
		fields := issue["fields"].(object)
		fields["issuelinks"] = append(links, object{"type": blocks, "outwardIssue": object{"key": "HR-1"}})
		fields["labels"] = i.Labels
		fields["creator"] = user(i.author())
		return issue
	}
	h.route("GET "+api+"/myself", func(call) any { return object{"displayName": Me, "accountId": "user-1"} })
	h.route("PUT "+api+"/issue/{n}/assignee", onIssue(func(c call, i Issue) any {
		if !c.assign(i, c.text("accountId") == "user-1").Mine {
			return failure{http.StatusForbidden, "You do not have permission to assign issues."}
		}
		return plain("")
	}))
	h.route("GET "+api+"/project/"+Prefix, func(call) any {
		return object{"issueTypes": []object{{"id": "1", "name": "Epic", "hierarchyLevel": 1}, {"id": "2", "name": "Story", "hierarchyLevel": 0}}}
	})
	h.route("GET "+api+"/search/jql", func(c call) any {
		issues := append(each(c.mine(), listed), object{"key": "HR-1"})
		start := number(c.param("nextPageToken"))
		reply := object{"issues": pageAt(issues, start), "isLast": start+pageSize >= len(issues)}
		if start+pageSize < len(issues) {
			reply["nextPageToken"] = strconv.Itoa(start + pageSize)
		}
		return reply
	})
	h.route("POST "+api+"/issue", func(c call) any {
		if c.text("fields.issuetype.id") != "2" {
			return failure{http.StatusBadRequest, "Specify a valid issue type"}
		}
		return object{"key": c.AddIssue(Issue{Title: c.text("fields.summary"), Body: c.text("fields.description.content.0.content.0.text")}).key()}
	})
	h.route("GET "+api+"/issue/{n}", onIssue(func(_ call, i Issue) any {
		issue := listed(i)
		fields := issue["fields"].(object)
		fields["assignee"] = choose(i.Mine, object{"displayName": Me}, nil)
		fields["description"] = document(i.Body)
		return issue
	}))
	h.route("GET "+api+"/issue/{n}/comment", onIssue(func(c call, i Issue) any {
		comments := each(i.Comments, func(comment Comment) object {
			return object{"author": user(comment), "body": document(comment.Body)}
		})
		start := number(c.param("startAt"))
		return object{"startAt": start, "total": len(comments), "comments": pageAt(comments, start)}
	}))
}
