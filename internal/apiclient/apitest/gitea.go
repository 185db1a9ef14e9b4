package apitest

// Gitea is a Gitea with Actions.
func Gitea() Service {
	return Service{routes: giteaRoutes, value: "token " + Token, login: []string{"GITEA_TOKEN=" + Token}, limit: tooManyRequests}
}

func giteaRoutes(h *Host) {
	const repo = "/api/v1/repos/" + Repo

	h.route("GET /api/v1/user", func(call) any { return object{"login": Me} })
	h.route("GET "+repo+"/assignees", func(call) any { return []object{{"login": Me}, {"login": Colleague}} })
	h.route("GET "+repo+"/issues", func(c call) any { return giteaPage(c, each(c.mine(), giteaIssue)) })
	h.route("POST "+repo+"/issues", func(c call) any {
		return giteaIssue(c.assign(c.AddIssue(Issue{Title: c.text("title"), Body: c.text("body")}), c.text("assignees.0") == Me))
	})
	h.route("GET "+repo+"/issues/{n}/dependencies", onIssue(func(c call, i Issue) any {
		return choose[any](c.LacksBlockers, notFound(), giteaPage(c, c.blockers(i, giteaIssue)))
	}))
	h.route("GET "+repo+"/issues/{n}", onIssue(func(_ call, i Issue) any { return giteaIssue(i) }))
	// A real Gitea gives issues and pull requests different numbers.
	h.route("GET "+repo+"/issues/{n}/comments", func(c call) any {
		if p := c.Pull(number(c.PathValue("n"))); p != nil {
			return each(p.Conversation, giteaComment)
		}
		return onIssue(func(_ call, i Issue) any { return each(i.Comments, giteaComment) })(c)
	})
	giteaPullRoutes(h)
}

func giteaPage(c call, items []object) []object {
	return pageAt(items, (number(c.param("page"))-1)*pageSize)
}

func giteaIssue(i Issue) object {
	return object{
		"number": i.Number, "title": i.Title, "body": i.Body, "state": choose(i.Closed, "closed", "open"),
		"assignees": choose(i.Mine, []object{{"login": Me}}, nil),
		"user":      object{"login": i.author().Author}, "labels": i.labels("name"), "repository": object{"full_name": Repo},
	}
}
