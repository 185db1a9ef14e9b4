package main

import (
	"fmt"
	"path/filepath"
	"time"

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
cat <<'END'
> The total is a cent off when a coupon meets VAT. Find out why, and fix it.

  The discount is rounded for each line, and again for the order.
  Edited src/checkout/total.go: round once, after tax
  Added  src/checkout/coupon_test.go

  Allow this command?   go test ./src/checkout/...
    1. Yes
    2. No, and say what to do instead
END
iw agent report working
iw agent report "$IW_PROMPT"
exec sleep 600
`

// issue is a row of the picture.
type issue struct {
	key, subject string
	commits      int
	age          time.Duration
	agent, state string
	// then is a shell line to run in the worktree.
	then string
}

func issues() []issue {
	const day = 24 * time.Hour
	return []issue{
		{"SHOP-97", "Drop the old image resizer", 2, 3 * day, "", "", "iw close SHOP-97; git -C ../shop merge -q --no-ff -m 'Merge SHOP-97' SHOP-97"},
		{"SHOP-118", "Try a cache for product pages", 1, 2 * day, "", "", "iw close SHOP-118; git -C ../shop commit -q --allow-empty -m 'Release 4.2'"},
		{"SHOP-124", "Export orders as CSV", 5, 3 * time.Hour, "codex", "idle", "git -C ../shop commit -q --allow-empty -m 'Upgrade the mailer'"},
		{"SHOP-131", "Search by part of a product's name", 3, 40 * time.Minute, "claude", "working", "echo >>a; echo >>b; echo >>c; git add a"},
		{"SHOP-135", "Retry a webhook that times out", 1, 18 * time.Minute, "codex", "working", "echo >>a"},
		{"SHOP-139", "", 0, 0, "", "", "true"},
		{"SHOP-142", "Reproduce the rounding error", 2, 6 * time.Minute, "claude", "blocked", "echo >>a; echo >new"},
	}
}

// stage makes the repository and its issues, and returns the folder to look from.
func stage(s *testenv.Server, bin string) string {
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
			s.Run(worktree, "env", "GIT_COMMITTER_DATE="+time.Now().Add(-i.age).Format(time.RFC3339), "git", "commit", "-qm", i.subject)
		}
		s.Run(worktree, "sh", "-ec", i.then)
	}
	return dir + "-SHOP-131"
}
