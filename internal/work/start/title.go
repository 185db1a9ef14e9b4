package start

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
)

// keyForTitle is the key under which the title has been started, so that a rerun goes on
// with that issue. Otherwise it is the best for which no worktree, folder or branch exists.
func keyForTitle(ctx context.Context, p *project.Project, title string) (string, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return "", err
	}
	if n := slices.IndexFunc(all, func(c *project.Checkout) bool { return c.Record.Title == title }); n >= 0 {
		return all[n].IssueKey(), nil
	}
	refs, err := p.Repo.RefNames(ctx, git.Heads, git.Remotes)
	if err != nil {
		return "", err
	}
	for nth := 0; ; nth++ {
		candidate := key.ForTitle(title, nth)
		unfinished, begun, _ := p.StartJournal(candidate).Read()
		if begun && unfinished.Title == title {
			return candidate, nil
		}
		branch := p.Config.Worktree.BranchName(p.Name(), candidate)
		hasKey := func(c *project.Checkout) bool {
			return strings.EqualFold(c.Key, candidate) || strings.EqualFold(c.IssueKey(), candidate)
		}
		hasBranch := func(ref string) bool {
			return strings.HasSuffix(ref, "/"+branch) || strings.HasPrefix(ref, git.Heads+branch+"/")
		}
		taken := begun || paths.Exists(p.DirFor(candidate)) || slices.ContainsFunc(all, hasKey) || slices.ContainsFunc(refs, hasBranch)
		if !taken {
			return candidate, nil
		}
		if nth == maxTitleChoices { // a template without the key gives every choice the same folder or branch
			return key.ForTitle(title, 0), nil
		}
	}
}

const maxTitleChoices = 1000

// promptOfTitle is the title, followed by the user's own prompt. It is nil if they asked for no agent and gave no prompt.
func promptOfTitle(opts Options) []byte {
	switch {
	case len(opts.Prompt) > 0:
		return slices.Concat([]byte(opts.Title+"\n\n"), opts.Prompt)
	case opts.Agent != "" && opts.Prompt == nil:
		return []byte(opts.Title)
	}
	return nil
}
