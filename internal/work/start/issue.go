package start

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/issues"
)

// Issue is what a name asks to be started. Resolve and Attempts make one.
type Issue struct {
	Key string
	// branch is the one that the user has named, or empty.
	branch string
	// keyFromBranch is set if Key was chosen as one that no other branch has.
	keyFromBranch bool
	// keyFromTitle is set if iw has made Key up.
	keyFromTitle bool
	// prompt is set if it was made of the tracker's text, or of the title.
	prompt []byte
	// attempt is nil unless this is one of several attempts at an issue.
	attempt *attempt
}

// Resolve reads a name, which may be empty if the options give a title, a branch or a
// pull request. It still gives the key if only the branch is bad.
func Resolve(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts Options) (issue Issue, err error) {
	if opts.FromIssue {
		task, err := issues.TaskOf(ctx, p, caller, name, opts.Prompt)
		if err != nil {
			return issue, err
		}
		name = task.Name
		issue.prompt = task.Prompt
	}
	if opts.Title != "" {
		issue.prompt = promptOfTitle(opts)
	}
	switch {
	case opts.PR > 0:
		issue.Key = key.ForPull(opts.PR)
		issue.branch = issue.Key
	case name == "" && opts.Branch != "":
		issue.branch = opts.Branch
		issue.keyFromBranch = true
	case name == "" && opts.Title != "":
		issue.keyFromTitle = true
		if issue.Key, err = keyForTitle(ctx, p, opts.Title); err != nil {
			return issue, err
		}
	default:
		if issue.Key, err = project.ReadKey(ctx, p, name); err != nil {
			return issue, err
		}
		issue.branch = cmp.Or(opts.Branch, branchNamedBy(ctx, p.Repo, name, issue.Key))
		// WEB-8-ui gets a key of its own if WEB-8-api has WEB-8.
		issue.keyFromBranch = opts.Branch == "" && issue.branch != "" && project.GoesOnAfter(issue.Key, name)
	}
	if issue.keyFromBranch {
		if issue.Key, err = keyForBranch(ctx, p, issue.branch); err != nil {
			return issue, err
		}
	}
	if branch := issue.branchIn(p); !git.ValidBranch(branch) {
		return issue, fault.New(project.CodeBadBranch, "'%s' is not a valid branch name", branch).WithHint("Check --branch or worktree.branch")
	}
	return issue, nil
}

// branchIn is the branch to work on. The project's name is part of the usual one, and
// may change when the user gives consent, so it is not kept.
func (i Issue) branchIn(p *project.Project) string {
	return cmp.Or(i.branch, p.Config.Worktree.BranchName(p.Name(), i.Key))
}

// amend gives the options with what the issue itself sets.
func (i Issue) amend(opts Options) Options {
	if i.prompt != nil {
		opts.Prompt = i.prompt
	}
	if i.attempt != nil {
		opts.Agent = i.attempt.agent
	}
	return opts
}

// keyForBranch is the key under which the branch has been started, or else the best
// that no other branch has. Case sets no keys apart, since it may set no folders apart.
func keyForBranch(ctx context.Context, p *project.Project, branch string) (string, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return "", err
	}
	candidates := key.Candidates(branch)
	branchOf := map[string]string{}
	for _, c := range all {
		if c.Branch == branch && slices.Contains(candidates, c.Key) {
			return c.Key, nil
		}
		branchOf[strings.ToLower(c.Key)] = c.Branch
	}
	for _, candidate := range candidates {
		holder, taken := branchOf[strings.ToLower(candidate)]
		if unfinished, found, _ := p.StartJournal(candidate).Read(); found {
			holder = unfinished.Branch
			taken = true
		}
		if !taken || holder == branch {
			return candidate, nil
		}
	}
	return candidates[len(candidates)-1], nil
}

// branchNamedBy is name if the user meant a branch by it: one that goes on after the
// key, such as IW-12-fix, or an existing one that differs from the key by case.
func branchNamedBy(ctx context.Context, repo *git.Repo, name, parsed string) string {
	name = strings.TrimSpace(name)
	if name == parsed || key.Leading(name) == "" || !git.ValidBranch(name) {
		return ""
	}
	if exists, _ := repo.HasRef(ctx, git.Heads+name); exists || len(name) > len(parsed) {
		return name
	}
	return ""
}
