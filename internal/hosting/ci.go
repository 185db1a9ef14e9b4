package hosting

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
)

// reach is which pull requests a repository's CI files have the forge check.
type reach int

const (
	noPulls reach = iota
	somePulls
	allPulls
)

// ciFiles are those that set up a forge's own CI.
type ciFiles struct {
	paths []string
	reach func(text string) reach
}

// learnOfCI finds out whether checks are missing from a pull request that has none, or only those of other services.
func (f *Forge) learnOfCI(ctx context.Context, pull *Pull) (err error) {
	seen := &pull.stored.Seen
	pull.lacksWorkflow = false
	var files reach
	switch {
	case len(pull.Checks) > 0:
		seen.HasCI = true
		if !slices.ContainsFunc(pull.Checks, func(check forge.Check) bool { return check.Awaits != forge.Service }) {
			files, err = f.reachOfFiles(ctx, *pull)
			pull.lacksWorkflow = files == allPulls
		}
	case !seen.HasCI && seen.NoCI != pull.Head:
		files, err = f.reachOfFiles(ctx, *pull)
		seen.HasCI = files != noPulls
		if err == nil && !seen.HasCI {
			seen.HasCI, err = f.HasHadChecks(ctx)
		}
		seen.NoCI = pull.Head
	}
	return err
}

// reachOfFiles reads the files of the branch and of its base.
func (f *Forge) reachOfFiles(ctx context.Context, pull Pull) (widest reach, err error) {
	repo := f.project.Repo
	base := git.Upstream{Remote: f.Remotes.Target, Ref: git.Heads + pull.Base}
	tips, err := repo.Tips(ctx, git.Heads+pull.localBranch, base.Tracking())
	if err != nil || len(tips) == 0 {
		return noPulls, err
	}
	texts, err := repo.History().TextFiles(ctx, slices.Collect(maps.Values(tips)), f.ci.paths)
	for _, text := range texts {
		widest = max(widest, f.ci.reach(text))
	}
	return widest, err
}

// reachOfWorkflow reads a workflow of GitHub's or Gitea's Actions.
func reachOfWorkflow(text string) reach {
	words := triggersOf(text)
	has := func(word string) bool { return slices.Contains(words, word) }
	afterEachPush := !has("types") || has("synchronize")
	switch {
	case has("pull_request") && afterEachPush && !has("paths"):
		return allPulls
	case has("pull_request"), has("push") && !has("branches") && !has("tags"):
		return somePulls
	}
	return noPulls
}

// triggersOf gives the words under a workflow's key "on".
func triggersOf(text string) (words []string) {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && r != '_' }
	inside := false
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if name, _, isKey := strings.Cut(line, ":"); isKey && !unicode.IsSpace(rune(line[0])) {
			inside = strings.Trim(name, "\"' \ufeff") == "on"
		}
		if inside {
			words = append(words, strings.FieldsFunc(line, separates)...)
		}
	}
	return words
}
