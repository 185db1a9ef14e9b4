package list

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
)

// Conflict is what a branch's commits could not be merged with.
type Conflict struct {
	// With is the base's name, or another issue's key.
	With  string   `json:"with"`
	Files []string `json:"files"`
}

// ConflictsWithBase reports whether one of the row's conflicts is with its base.
func (r Row) ConflictsWithBase() bool { return len(r.measured.Conflicts) > 0 }

// side is a checkout's commits, as they may conflict with another's.
type side struct {
	checkout *project.Checkout
	head     string
	measurement
}

func (s side) hasWorkToLand() bool { return s.Ahead > 0 && !s.Merged }

// commits names the side's own commits.
func (s side) commits() string { return s.head + " " + s.BaseCommit + " " + s.ForkPoint }

// rivals reports whether a conflict between two branches is worth showing. It is not for a parent and its
// child, since that shows as a conflict with the base. Nor is it for attempts at one issue, of which only
// one will land.
func rivals(a, b side) bool {
	stacked := a.Base == b.checkout.Branch || b.Base == a.checkout.Branch
	attempts := a.checkout.Record.AttemptAt != "" && a.checkout.Record.AttemptAt == b.checkout.Record.AttemptAt
	return a.head != b.head && a.hasWorkToLand() && b.hasWorkToLand() && !stacked && !attempts
}

// conflictCache has answers that depend only on commit ids, so they never go stale. Only those for the
// present HEADs are kept.
type conflictCache struct {
	// Paths has the files that each side's commits change.
	Paths map[string][]string `json:"paths"`
	// Pairs has, under two HEADs in order, the files in which they conflict.
	Pairs map[string][]string `json:"pairs"`
}

// foresight is a conflictCache in use. Where git fails, it reports no conflict and caches nothing.
type foresight struct {
	repo *git.Repo
	conflictCache
	dirty bool
}

// conflictsAmong gives, by admin folder, the conflicts of each subject with all the sides.
func conflictsAmong(ctx context.Context, repo *git.Repo, subjects, sides []side) map[string][]Conflict {
	file := store.File[conflictCache]{Path: filepath.Join(repo.StateDir(), "conflicts.json"), Version: 1}
	f := foresight{repo: repo, conflictCache: conflictCache{Paths: map[string][]string{}, Pairs: map[string][]string{}}}
	stored, _, _ := file.Read()
	maps.Copy(f.Paths, stored.Paths)
	maps.Copy(f.Pairs, stored.Pairs)
	found := map[string][]Conflict{}
	for _, subject := range subjects {
		for _, other := range sides {
			if files := f.between(ctx, subject, other); len(files) > 0 {
				found[subject.checkout.Admin] = append(found[subject.checkout.Admin], Conflict{With: other.checkout.Key, Files: files})
			}
		}
	}
	if f.dirty {
		f.keepOnly(sides)
		_ = file.Write(f.conflictCache)
	}
	return found
}

// between gives the files in which two branches conflict. It counts only files that both have changed: a
// conflict in any other comes from base commits that only one of them has.
func (f *foresight) between(ctx context.Context, a, b side) []string {
	if !rivals(a, b) {
		return nil
	}
	shared := common(f.pathsOf(ctx, a), f.pathsOf(ctx, b))
	if len(shared) == 0 {
		return nil
	}
	pair := min(a.head, b.head) + " " + max(a.head, b.head)
	if _, known := f.Pairs[pair]; !known {
		files, err := f.repo.History().Foresee(ctx, a.head, b.head, "")
		if err != nil {
			return nil
		}
		f.Pairs[pair] = files
		f.dirty = true
	}
	return common(f.Pairs[pair], shared)
}

// pathsOf is sorted.
func (f *foresight) pathsOf(ctx context.Context, s side) []string {
	if paths, known := f.Paths[s.commits()]; known {
		return paths
	}
	fork, err := git.Fork(ctx, f.repo.Root(), s.head, s.BaseCommit, s.ForkPoint)
	if err != nil || fork == "" {
		return nil
	}
	deltas, err := git.Combiner{Dir: f.repo.Root()}.Deltas(ctx, fork, s.head)
	if err != nil {
		return nil
	}
	f.Paths[s.commits()] = slices.Sorted(slices.Values(git.Paths(deltas)))
	f.dirty = true
	return f.Paths[s.commits()]
}

func common(names, sorted []string) (both []string) {
	for _, name := range names {
		if _, found := slices.BinarySearch(sorted, name); found {
			both = append(both, name)
		}
	}
	return both
}

func (f *foresight) keepOnly(sides []side) {
	present := map[string]bool{}
	for _, s := range sides {
		present[s.head] = true
		present[s.commits()] = true
	}
	maps.DeleteFunc(f.Paths, func(commits string, _ []string) bool { return !present[commits] })
	maps.DeleteFunc(f.Pairs, func(pair string, _ []string) bool {
		one, other, _ := strings.Cut(pair, " ")
		return !present[one] || !present[other]
	})
}

// Foresee adds to the inspected rows their conflicts with each other. It costs
// nothing until a commit moves. It may not run beside Inspect.
func (o *Overview) Foresee(ctx context.Context) {
	rows, _ := o.Rows()
	slices.SortFunc(rows, func(a, b Row) int { return CompareKeys(a.Key, b.Key) })
	byProject := map[*project.Project][]side{}
	var commits strings.Builder
	for _, row := range rows {
		s := side{checkout: row.checkout, head: row.head, measurement: row.measured}
		byProject[row.project] = append(byProject[row.project], s)
		commits.WriteString(row.ID() + s.commits())
	}
	if commits.String() == o.foreseen {
		return
	}
	found := map[string][]Conflict{}
	for p, sides := range byProject {
		maps.Copy(found, conflictsAmong(ctx, p.Repo, sides, sides))
	}
	o.foreseen = commits.String()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.rivalries = found
}

// conflictsWithOthers is Foresee for one row, on an overview that has not inspected the others.
func (r Row) conflictsWithOthers(ctx context.Context) []Conflict {
	subject := side{checkout: r.checkout, head: r.head, measurement: r.measured}
	if !subject.hasWorkToLand() {
		return nil
	}
	all, _ := r.project.Checkouts(ctx)
	h := openHistory(r.project)
	defer h.close(ctx)
	var sides []side
	for _, c := range all {
		if c.Missing || c.Detached {
			continue
		}
		head, _ := h.tipOf(ctx, git.Heads+c.Branch)
		if head == "" {
			continue
		}
		if s, _, err := h.compare(ctx, c, head); err == nil {
			sides = append(sides, side{checkout: c, head: head, measurement: s.measurement})
		}
	}
	return conflictsAmong(ctx, r.project.Repo, []side{subject}, sides)[r.ID()]
}
