package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/testenv"
)

const config = `ports = [web]
hooks.setup = ["test $IW_KEY != SHOP-139"]
agents.claude.run = "actor"
agents.codex.run = "actor"
`

// actor stands in for an agent, and stays in the state that its prompt names.
const actor = `#!/bin/sh
clear
[ "$IW_PROMPT" != blocked ] || cat <<'END'
● The discount was rounded for each line, and again for the order.
  I have changed total.go to round once, after tax, and added a test.

────────────────────────────────────────────────────────────────────────────────
 Bash command: go test ./src/checkout/...
 Do you want to proceed?
 ❯ 1. Yes
   2. No
END
iw agent report working
iw agent report "$IW_PROMPT"
exec sleep 600
`

// issue is a row of the picture.
type issue struct {
	key, title   string
	commits      int
	age          time.Duration
	agent, state string
	// pull is its pull request, unless it is zero.
	pull cache.Summary
	// then is a shell line to run in the worktree.
	then string
}

func issues() []issue {
	const day = 24 * time.Hour
	return []issue{
		{
			key: "SHOP-97", title: "Drop the old image resizer", commits: 2, age: 3 * day,
			pull: cache.Summary{Number: 301, State: forge.Merged},
			then: "iw close SHOP-97; git -C ../shop merge -q --no-ff -m 'Merge SHOP-97' SHOP-97",
		},
		{
			key: "SHOP-118", title: "Cache the product pages", commits: 1, age: 2 * day,
			pull: cache.Summary{Number: 306, State: forge.Open, Checks: forge.Passed, Review: forge.Approved},
			then: "iw close SHOP-118; git -C ../shop commit -q --allow-empty -m 'Release 4.2'",
		},
		{
			key: "SHOP-124", title: "Export orders as CSV", commits: 5, age: 3 * time.Hour, agent: "codex", state: "idle",
			pull: cache.Summary{Number: 309, State: forge.Open, Checks: forge.Failed},
			then: "git -C ../shop commit -q --allow-empty -m 'Upgrade the mailer'",
		},
		{
			key: "SHOP-131", title: "Search by part of a product's name", commits: 3, age: 40 * time.Minute, agent: "claude", state: "working",
			then: "echo >>a; echo >>b; echo >>c; git add a",
		},
		{
			key: "SHOP-135", title: "Retry a webhook that times out", commits: 1, age: 18 * time.Minute, agent: "codex", state: "working",
			pull: cache.Summary{Number: 312, State: forge.Open, Checks: forge.Pending},
			then: "echo >>a",
		},
		{key: "SHOP-139", title: "Move to Postgres 18"},
		{
			key: "SHOP-142", title: "Totals are a cent off with a coupon", commits: 2, age: 6 * time.Minute, agent: "claude", state: "blocked",
			then: "echo >>a; echo >new",
		},
	}
}

// storeHosted stands in for a tracker and a forge, by storing what they would have said.
func storeHosted(ctx context.Context, dir string) error {
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return err
	}
	return cache.Update(ctx, repo, func(c *cache.Cache) {
		for _, i := range issues() {
			c.Issues[i.key] = cache.Issue{Title: i.title}
			if i.pull.Number != 0 {
				i.pull.AsOf = time.Now()
				c.Pulls[i.key] = cache.Pull{Summary: i.pull}
			}
		}
	})
}

// stageDashboard makes the repository and its issues, and returns the folder to look from.
func stageDashboard(t testenv.T, s *testenv.Server) string {
	bin := filepath.Join(s.Root, "bin")
	dir := s.Repo("shop")
	iw := filepath.Join(bin, "iw")
	s.Write(filepath.Join(bin, "actor"), actor)
	s.Write(filepath.Join(dir, ".iw/config.conf"), config)
	s.Run(dir, "sh", "-ec", "touch a b c; git add .; git commit -qm 'Add the catalogue'; iw trust --yes")
	for _, i := range issues() {
		worktree := dir + "-" + i.key
		if i.agent == "" {
			s.Run(dir, "sh", "-c", `iw start "$0" --wait || test -d "$1"`, i.key, worktree)
		} else {
			s.Run(dir, iw, "start", i.key, "--agent", i.agent, "--prompt", i.state)
			s.Run(dir, iw, "wait", i.key, "--until", i.state)
		}
		for n := range i.commits {
			s.Write(filepath.Join(worktree, i.key), fmt.Sprintln(n))
			s.Run(worktree, "git", "add", ".")
			s.Run(worktree, "env", "GIT_COMMITTER_DATE="+time.Now().Add(-i.age).Format(time.RFC3339), "git", "commit", "-qm", i.title)
		}
		s.Run(worktree, "sh", "-ec", i.then)
	}
	if err := storeHosted(context.Background(), dir); err != nil {
		t.Fatal(err)
	}
	return dir + "-SHOP-131"
}
