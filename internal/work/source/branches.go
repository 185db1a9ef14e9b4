package source

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/git"
)

// Branch is a local branch, or one that only remotes have.
type Branch struct {
	Name string
	// Remote is the first that has it, or empty for a local branch.
	Remote string
}

func (b Branch) String() string {
	if b.Remote == "" {
		return "'" + b.Name + "'"
	}
	return "'" + b.Name + "' on " + b.Remote
}

// Branches lists each name once, the local ones first. It contacts no remote: one
// that Find has asked has the branches that it named, and any other those last fetched.
// refs are the repository's branches and remote-tracking refs.
func (f *Finder) Branches(cfg git.Config, refs []string) []Branch {
	var all []Branch
	seen := map[string]bool{}
	add := func(refs []string, prefix, remote string) {
		for _, ref := range refs {
			if name, ok := strings.CutPrefix(ref, prefix); ok && !seen[name] {
				seen[name] = true
				all = append(all, Branch{Name: name, Remote: remote})
			}
		}
	}
	add(refs, git.Heads, "")
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, remote := range cfg.Remotes() {
		if heads, asked := f.heads[remote]; asked {
			add(slices.Sorted(maps.Keys(heads)), git.Heads, remote)
		} else {
			add(refs, git.Remotes+remote+"/", remote)
		}
	}
	return all
}

// headsOf asks a remote for all its branches, once. That costs no more than asking
// for one, since git filters the answer only after it has come.
func (f *Finder) headsOf(ctx context.Context, remote string) (map[string]string, error) {
	f.mu.Lock()
	heads, asked := f.heads[remote]
	err := f.unreachable[remote]
	f.mu.Unlock()
	if asked || err != nil {
		return heads, err
	}
	heads, err = f.repo.Network().RemoteRefs(ctx, askDeadline, remote, git.Heads+"*")
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unreachable[remote] = err
	if err == nil {
		f.heads[remote] = heads
	}
	return heads, err
}

// AskBranches is Branches after asking every remote. One that does not answer has those last fetched.
func (f *Finder) AskBranches(ctx context.Context) ([]Branch, error) {
	cfg, err := f.repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	var wg sync.WaitGroup
	for _, remote := range cfg.Remotes() {
		if f.online {
			wg.Go(func() { _, _ = f.headsOf(ctx, remote) })
		}
	}
	refs, err := f.repo.RefNames(ctx, git.Heads, git.Remotes)
	wg.Wait()
	return f.Branches(cfg, refs), err
}
