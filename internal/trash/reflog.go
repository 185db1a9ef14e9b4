package trash

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// Git deletes a branch's reflog with the branch, so the entry has a copy. Its lines are those
// of git's own file, oldest first: OLD NEW NAME <EMAIL> SECONDS ZONE, a tab, and the message.

func (e Entry) reflogFile() string { return filepath.Join(e.home, "reflog") }

func (b branches) reflogFile(branch string) string {
	return filepath.Join(b.repo.Common, "logs", git.Heads+branch)
}

// reflog is the branch's reflog in that form. The branch must exist.
func (b branches) reflog(ctx context.Context, branch string) (string, error) {
	if !git.UsesReftable(b.repo.Common) {
		text, err := paths.Read(b.reflogFile(branch))
		return string(text), ignoreAbsent(err)
	}
	entries, err := lines(ctx, plumbing(b.repo.Common, "log", "--walk-reflogs", "--no-show-signature", "--date=raw",
		"--format=%H %gn <%ge> %gd%x09%gs", git.Heads+branch, "--"))
	selector := regexp.MustCompile(`^(.*?> )\S+@\{(\d+ [-+]\d+)\}`)
	var text strings.Builder
	var previous string
	for _, entry := range slices.Backward(entries) {
		commit, _, _ := strings.Cut(entry, " ")
		if previous == "" {
			previous = strings.Repeat("0", len(commit))
		}
		fmt.Fprintln(&text, previous, selector.ReplaceAllString(entry, "$1$2"))
		previous = commit
	}
	return text.String(), err
}

// restoreReflog writes the saved reflog for a branch that is about to be created.
func (c restoration) restoreReflog(ctx context.Context, branch string) error {
	text, err := os.ReadFile(c.reflogFile())
	if err != nil {
		return ignoreAbsent(err)
	}
	common := c.t.repo.Common
	if !git.UsesReftable(common) {
		file := c.t.branches.reflogFile(branch)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		vacate(file) // git may have left an empty folder of that name
		return store.WriteAtomic(file, text, 0o644)
	}
	line := regexp.MustCompile(`(?m)^(\w+) (\w+) (.*?) <(.*?)> (\d+ [-+]\d+)\t?(.*)$`)
	for _, field := range line.FindAllStringSubmatch(string(text), -1) {
		cmd := plumbing(common, "reflog", "write", "--", git.Heads+branch, field[1], field[2], field[6])
		cmd.Env = run.With(cmd.Env, "GIT_COMMITTER_NAME="+field[3], "GIT_COMMITTER_EMAIL="+field[4], "GIT_COMMITTER_DATE=@"+field[5])
		if c.write(ctx, cmd) != nil {
			break // an older git has no such command, and the branch is still worth having
		}
	}
	return nil
}
