package work

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
)

// Failures of finding an issue.
const (
	CodeMissingKey fault.Code = "missing_key"
	CodeNotFound   fault.Code = "worktree_not_found"
)

// Issues lists the linked worktrees, whoever made them. It runs no subprocess.
func (p *Project) Issues(ctx context.Context) ([]*Issue, error) {
	worktrees, err := p.Repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	issues := make([]*Issue, len(worktrees))
	for n, w := range worktrees {
		issue := &Issue{Worktree: w, IsMain: w.Dir == p.Repo.Main}
		issue.record, _, issue.recordErr = recordFile(w).Read()
		if w.Missing {
			if dir := p.Repo.Relocated(w); dir != "" {
				issue.movedFrom, issue.Dir, issue.Missing = w.Dir, dir, false
			}
		}
		issues[n] = issue
	}
	assignKeys(p.Name, issues)
	for _, issue := range issues {
		issue.Ref = p.ref(issue.Key, issue.Dir)
	}
	return issues, nil
}

// assignKeys gives each issue the best of its possible keys that no issue with a
// better claim has taken.
func assignKeys(project string, issues []*Issue) {
	exact := func(name string) string {
		if k := key.Leading(name); strings.EqualFold(k, name) {
			return k
		}
		return ""
	}
	claims := []func(*Issue) string{
		func(i *Issue) string { return key.Slug(i.record.Key) },
		func(i *Issue) string {
			if rest, ok := strings.CutPrefix(filepath.Base(i.Dir), project+"-"); ok {
				return exact(rest)
			}
			return ""
		},
		func(i *Issue) string { return exact(i.Branch) },
		func(i *Issue) string { return key.Leading(i.Branch) },
		func(i *Issue) string { return key.Slug(i.Branch) },
		func(i *Issue) string { return key.Slug(filepath.Base(i.Dir)) },
	}
	taken := map[string]bool{"": true}
	for n := 0; len(taken) <= len(issues); n++ {
		for _, issue := range issues {
			if issue.Key != "" {
				continue
			}
			k := claims[min(n, len(claims)-1)](issue)
			if n >= len(claims) {
				k += "-" + strconv.Itoa(n-len(claims)+2)
			}
			if !taken[k] {
				issue.Key, taken[k] = k, true
			}
		}
	}
}

// Find looks an issue up by key, in any form that a key may take, or by the
// exact name of its branch or folder. The empty name is the current worktree.
func (p *Project) Find(ctx context.Context, name string) (*Issue, error) {
	issues, err := p.Issues(ctx)
	if err != nil {
		return nil, err
	}
	first := func(match func(*Issue) bool) *Issue {
		if n := slices.IndexFunc(issues, match); n >= 0 {
			return issues[n]
		}
		return nil
	}
	main := p.mainIssue(ctx)
	if name == "" {
		if issue := first(func(i *Issue) bool { return i.Dir == p.Repo.Here && !i.Missing }); issue != nil {
			return issue, nil
		}
		return nil, fault.New(CodeMissingKey, "Missing issue ID: this folder is not an issue's worktree").
			WithHint("Give a key; 'iw list' shows them")
	}
	parsed, malformed := p.parseKey(name)
	named := func(i *Issue) bool { return i.Branch == name || filepath.Base(i.Dir) == name || i.Dir == name }
	if issue := cmp.Or(
		first(func(i *Issue) bool { return i.Key == name }),
		first(named),
		first(func(i *Issue) bool { return i.Key == parsed }),
	); issue != nil {
		return issue, nil
	}
	if main != nil && (named(main) || main.Key == parsed) {
		return main, nil
	}
	if malformed != nil {
		return nil, fault.New(fault.From(malformed).Code, "%w, and no worktree has that branch or folder", malformed).
			WithHint("'iw list' shows the worktrees")
	}
	return nil, p.notFound(parsed)
}

func (p *Project) notFound(key string) error {
	return fault.New(CodeNotFound, "Worktree not found: %s", filepath.Base(p.Config.Worktree.Dir(p.Repo.Root(), p.Name, key))).
		WithHint("Use 'iw start %s' to create a new worktree", key)
}

// mainIssue is the main checkout, whose workspace has the project's own name.
func (p *Project) mainIssue(ctx context.Context) *Issue {
	w, ok := p.Repo.MainWorktree(ctx)
	if !ok {
		return nil
	}
	issue := &Issue{Key: key.ForBranch(cmp.Or(w.Branch, p.Name)), Worktree: w, IsMain: true}
	issue.Ref = p.ref(issue.Key, w.Dir)
	issue.Ref.Name = p.Backend.Spell(p.Name)
	return issue
}

// holderOf is the worktree, main or linked, that has branch checked out.
func (p *Project) holderOf(ctx context.Context, issues []*Issue, branch string) (git.Worktree, bool) {
	for _, issue := range issues {
		if issue.Branch == branch {
			return issue.Worktree, true
		}
	}
	main, ok := p.Repo.MainWorktree(ctx)
	return main, ok && main.Branch == branch
}

// FindPresent is Find for a caller that needs the worktree's folder.
func (p *Project) FindPresent(ctx context.Context, name string) (*Issue, error) {
	issue, err := p.Find(ctx, name)
	if err == nil && issue.Missing {
		return nil, p.notFound(issue.Key)
	}
	return issue, err
}
