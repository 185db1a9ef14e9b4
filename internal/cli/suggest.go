package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
)

// suggestion is a word that a shell may complete, and what to show beside it.
// What cannot be read suggests nothing, since a completion has nowhere to complain.
type suggestion struct{ Word, Note string }

// suggestKeys gives the issues' keys. It runs no subprocess.
func suggestKeys(ctx context.Context, p *project.Project) (all []suggestion) {
	checkouts, _ := p.Checkouts(ctx)
	for _, checkout := range checkouts {
		all = append(all, keySuggestion(checkout.Key, checkout.Branch))
	}
	return all
}

// suggestTrashed gives the keys that the trash holds.
func suggestTrashed(_ context.Context, p *project.Project) (all []suggestion) {
	entries, _ := trash.Of(p.Repo).List()
	for _, e := range entries {
		if e.State != trash.Deleting {
			all = append(all, keySuggestion(e.Key, e.Branch))
		}
	}
	return all
}

// suggestUnstarted gives the branches that start with a key which has no worktree.
func suggestUnstarted(ctx context.Context, p *project.Project) []suggestion {
	started := suggestKeys(ctx, p)
	return slices.DeleteFunc(suggestBranches(ctx, p), func(branch suggestion) bool {
		leading := key.Leading(branch.Word)
		return leading == "" || slices.ContainsFunc(started, func(s suggestion) bool { return s.Word == leading })
	})
}

// suggestBranches gives the names of local branches, and of remotes' without the remote.
func suggestBranches(ctx context.Context, p *project.Project) (all []suggestion) {
	for _, ref := range refNames(ctx, p, git.Heads, git.Remotes) {
		name, local := strings.CutPrefix(ref, git.Heads)
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, git.Remotes), "/")
		}
		all = append(all, suggestion{Word: name})
	}
	return all
}

// suggestRefs gives branches, remotes' branches and tags.
func suggestRefs(ctx context.Context, p *project.Project) (all []suggestion) {
	for _, ref := range refNames(ctx, p, git.Heads, git.Remotes, git.Tags) {
		all = append(all, suggestion{Word: git.ShortName(ref)})
	}
	return all
}

func refNames(ctx context.Context, p *project.Project, prefixes ...string) []string {
	names, _ := p.Repo.RefNames(ctx, prefixes...)
	return names
}

func keySuggestion(key, branch string) suggestion {
	if branch == key {
		branch = ""
	}
	return suggestion{key, branch}
}
