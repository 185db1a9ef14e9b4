package config

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/port"
)

// anyName stands in a key for the name of an agent, a pane or a repository.
const anyName = "NAME"

// guardLevel says whether the project's file may set a key, and whether that needs consent.
type guardLevel int

const (
	anyone guardLevel = iota
	// commands need consent, unless they are empty and replace nothing.
	commands
	// consented keys always need consent.
	consented
	userOnly
)

// rule is a key that iw reads.
type rule struct {
	key   string
	guard guardLevel
	read  reader
}

var rules = sync.OnceValue(func() []rule {
	return append([]rule{
		{"project.name", anyone, one(projectName, func(c *Config, _, v string) { c.Project = v })},
		{"tracker.type", anyone, one(trackerType, func(c *Config, _ string, v TrackerType) { c.Tracker.Type = v })},
		{"tracker.repository", anyone, one(repository, func(c *Config, _, v string) { c.Tracker.Repository = v })},
		{"tracker.teamPrefix", anyone, one(teamPrefix, func(c *Config, _, v string) { c.Tracker.TeamPrefix = v })},
		{"tracker.team", anyone, one(oneLine, func(c *Config, _, v string) { c.Tracker.Team = v })},
		{"tracker.baseUrl", anyone, one(baseURL, func(c *Config, _, v string) { c.Tracker.BaseURL = v })},
		{"forge.type", anyone, one(forgeType, func(c *Config, _ string, v TrackerType) { c.Forge.Type = v })},
		{"forge.baseUrl", anyone, one(baseURL, func(c *Config, _, v string) { c.Forge.BaseURL = v })},
		{"forge.reviewers", consented, many(oneLine, func(c *Config, v []string) { c.Forge.Reviewers = v })},
		{"worktree.path", anyone, one(pathTemplate, func(c *Config, _, v string) { c.Worktree.Path = v })},
		{"worktree.branch", anyone, one(branchTemplate, func(c *Config, _, v string) { c.Worktree.Branch = v })},
		{"worktree.base", anyone, one(revision, func(c *Config, _, v string) { c.Worktree.Base = v })},
		{"worktree.copy", anyone, many(oneLine, func(c *Config, v []string) { c.Worktree.Copy = v })},
		{"worktree.link", anyone, many(oneLine, func(c *Config, v []string) { c.Worktree.Link = v })},
		{"worktree.spares", consented, one(spareCount, func(c *Config, _ string, v int) { c.Worktree.Spares = v })},
		{"ports", anyone, portNames},
		{"hooks.setup", commands, many(command, func(c *Config, v []string) { c.Hooks.Setup = v })},
		{"hooks.action", commands, one(command, func(c *Config, _, v string) { c.Hooks.Action = v })},
		{"hooks.check", commands, many(command, func(c *Config, v []string) { c.Hooks.Check = v })},
		{"hooks.cleanup", commands, many(command, func(c *Config, v []string) { c.Hooks.Cleanup = v })},
		{"hooks.warm", commands, many(command, func(c *Config, v []string) { c.Hooks.Warm = v })},
		{"hooks.notify", userOnly, many(command, func(c *Config, v []string) { c.Hooks.Notify = v })},
		{"agent", anyone, one(optionalName, func(c *Config, _, v string) { c.Agent = v })},
		{"agents.NAME.run", consented, one(command, agentField(func(a *Agent, v string) { a.Run = v }))},
		{"agents.NAME.kind", consented, one(optionalName, agentField(func(a *Agent, v string) { a.Kind = v }))},
		{"agents.NAME.resume", consented, one(command, agentField(func(a *Agent, v string) { a.Resume = v }))},
		{"panes.NAME.run", consented, one(command, func(c *Config, name, v string) { c.pane(name).Run = v })},
		{"panes.NAME.split", consented, one(split, func(c *Config, name string, v port.Split) { c.pane(name).Split = v })},
		{"panes.NAME.auto", consented, one(boolean, func(c *Config, name string, v bool) { c.pane(name).Auto = v })},
		{"repos.NAME.path", consented, one(repoPath, (*Config).setRepo)},
		{"sync.method", anyone, one(syncByMerge, func(c *Config, _ string, v bool) { c.SyncByMerge = v })},
		{"run.jobs", consented, one(countFrom(1), func(c *Config, _ string, v int) { c.Run.Jobs = v })},
		{"run.rounds", consented, one(countFrom(0), func(c *Config, _ string, v int) { c.Run.Rounds = v })},
		{"run.timeout", consented, one(timeLimit, func(c *Config, _ string, v time.Duration) { c.Run.Timeout = v })},
		{"trash.keep", consented, one(duration, func(c *Config, _ string, v time.Duration) { c.Trash.Keep = v })},
		{"trash.discard", consented, many(folderName, func(c *Config, v []string) { c.Trash.Discard = v })},
		{"cleanup.builtin", anyone, one(boolean, func(c *Config, _ string, v bool) { c.BuiltinCleanup = v })},
		{"backend", userOnly, one(optionalName, func(c *Config, _, v string) { c.Backend = v })},
		{"agentsMayAnswer", userOnly, one(boolean, func(c *Config, _ string, v bool) { c.AgentsMayAnswer = v })},
		{"notify", userOnly, one(boolean, func(c *Config, _ string, v bool) { c.Notify = v })},
	}, kindRules()...)
})

func ruleFor(key string) (rule, bool) {
	for _, r := range rules() {
		if r.key == key {
			return r, true
		}
	}
	return rule{}, false
}

// children lists the names that may stand directly in a section. The empty section is the top of the file.
func children(section string) []string {
	if section != "" {
		section += "."
	}
	var names []string
	for _, r := range rules() {
		if rest, ok := strings.CutPrefix(r.key, section); ok {
			name, _, _ := strings.Cut(rest, ".")
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// example is the first key in a section, as written inside its braces.
func example(section string) string {
	name := children(section)[0]
	if name == anyName {
		return name + "." + example(section+"."+name)
	}
	return name
}

func agentField(set func(*Agent, string)) func(c *Config, name, v string) {
	return func(c *Config, name, v string) {
		if c.Agents == nil {
			c.Agents = map[string]Agent{}
		}
		agent := c.Agents[name]
		set(&agent, v)
		c.Agents[name] = agent
	}
}

func (c *Config) setRepo(name, path string) {
	c.Repos = slices.DeleteFunc(c.Repos, func(r Repo) bool { return r.Name == name })
	c.Repos = append(c.Repos, Repo{Name: name, Path: path})
}

// pane finds the pane of that name, or adds it.
func (c *Config) pane(name string) *Pane {
	i := slices.IndexFunc(c.Panes, func(p Pane) bool { return p.Name == name })
	if i < 0 {
		i = len(c.Panes)
		c.Panes = append(c.Panes, Pane{Name: name, Split: port.Right})
	}
	return &c.Panes[i]
}
