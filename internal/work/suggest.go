package work

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/trash"
)

// Suggestion is a word that a shell may complete, and what to show beside it.
// What cannot be read suggests nothing, since a completion has nowhere to complain.
type Suggestion struct{ Word, Note string }

// SuggestKeys gives the issues' keys. It runs no subprocess.
func (p *Project) SuggestKeys(ctx context.Context) (all []Suggestion) {
	issues, _ := p.Issues(ctx)
	for _, issue := range issues {
		all = append(all, suggestKey(issue.Key, issue.Branch))
	}
	return all
}

// SuggestTrashed gives the keys that the trash holds.
func (p *Project) SuggestTrashed(context.Context) (all []Suggestion) {
	entries, _ := p.trash().List()
	for _, e := range entries {
		if e.State != trash.Deleting {
			all = append(all, suggestKey(e.Key, e.Branch))
		}
	}
	return all
}

// SuggestUnstarted gives the branches that start with a key which has no worktree.
func (p *Project) SuggestUnstarted(ctx context.Context) []Suggestion {
	started := p.SuggestKeys(ctx)
	return slices.DeleteFunc(p.SuggestBranches(ctx), func(branch Suggestion) bool {
		leading := key.Leading(branch.Word)
		return leading == "" || slices.ContainsFunc(started, func(s Suggestion) bool { return s.Word == leading })
	})
}

// SuggestBranches gives the names of local branches, and of remotes' without the remote.
func (p *Project) SuggestBranches(ctx context.Context) (all []Suggestion) {
	for _, ref := range p.refNames(ctx, git.Heads, remoteRefs) {
		name, local := strings.CutPrefix(ref, git.Heads)
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, remoteRefs), "/")
		}
		all = append(all, Suggestion{Word: name})
	}
	return all
}

// SuggestRefs gives branches, remotes' branches and tags.
func (p *Project) SuggestRefs(ctx context.Context) (all []Suggestion) {
	for _, ref := range p.refNames(ctx, git.Heads, remoteRefs, "refs/tags/") {
		all = append(all, Suggestion{Word: base{Ref: ref}.name()})
	}
	return all
}

func (p *Project) refNames(ctx context.Context, prefixes ...string) []string {
	out, _ := git.Text(ctx, p.Repo.Root(), append([]string{"for-each-ref", "--format=%(refname)"}, prefixes...)...)
	return slices.DeleteFunc(strings.Split(out, "\n"), func(ref string) bool { return ref == "" || strings.HasSuffix(ref, "/HEAD") })
}

func suggestKey(key, branch string) Suggestion {
	if branch == key {
		branch = ""
	}
	return Suggestion{key, branch}
}
