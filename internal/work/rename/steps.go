package rename

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/port"
)

// planRest is all that follows the change of the key. Each step may be done again.
func (r *renamer) planRest(ctx context.Context, newKey string, renaming project.Renaming) (steps plan.Plan, err error) {
	from := renaming.From
	if renaming.Branch != from.Branch {
		steps.Add(func(ctx context.Context) error { return r.renameBranch(ctx, renaming) }, "rename the branch '%s' to '%s'", from.Branch, renaming.Branch)
		children, err := r.planChildren(ctx, from.Branch, renaming.Branch)
		if err != nil {
			return nil, err
		}
		steps.Append(children)
		steps.AddLines(func(ctx context.Context) error { return r.movePull(ctx, from.Branch, renaming.Branch) })
	}
	workspaces, err := r.planWorkspaces(ctx, from.Key, newKey)
	steps.Append(workspaces)
	steps.AddLines(func(context.Context) error { return history.Of(r.project.Repo).Move(from.Key, newKey) })
	steps.AddLines(func(context.Context) error { return r.rewriteHint(from.Key, newKey) })
	steps.AddLines(func(ctx context.Context) error { return r.conclude(ctx, renaming) })
	return steps, err
}

// renameBranch takes the new key back if git refuses, since nothing else has changed by then.
func (r *renamer) renameBranch(ctx context.Context, renaming project.Renaming) error {
	ctx = context.WithoutCancel(ctx)
	c, from := r.issue, renaming.From
	inherited := driver.Lock(ctx)
	if len(r.locks) > 0 { // a rerun takes the new key's lock, which is the last
		inherited = r.locks[len(r.locks)-1]
	}
	err := r.project.Repo.RenameBranch(ctx, c.Worktree, git.BranchRename{From: from.Branch, To: renaming.Branch, Commit: renaming.Commit}, inherited.File())
	if err == nil {
		c.Branch = r.project.Repo.BranchAt(ctx, c.Dir)
		return nil
	}
	failed := fault.New(project.CodeBadBranch, "Cannot rename the branch '%s' to '%s' (%w)", from.Branch, renaming.Branch, err)
	if stays, _ := r.project.Repo.HasRef(ctx, git.Heads+from.Branch); stays {
		return errors.Join(failed.WithHint("%s keeps its key. Fix the cause, or choose another key", from.Key), r.setKey(from.Key, nil))
	}
	return failed.WithHint("Fix the cause, and finish the rename with 'iw doctor --fix'")
}

// planChildren has the issues that are stacked on the branch follow it, since its old name may be used again.
func (r *renamer) planChildren(ctx context.Context, from, to string) (steps plan.Plan, err error) {
	all, err := r.project.Checkouts(ctx)
	for _, child := range all {
		if child.Record.Base != git.Heads+from || child.Admin == r.issue.Admin {
			continue
		}
		steps.Add(func(ctx context.Context) error {
			lock, err := r.project.LockKey(ctx, child.Key)
			if err != nil {
				return err
			}
			defer lock.Release()
			if now := r.project.CheckoutOf(child.Key, child.Worktree); now.Record.Base != child.Record.Base || now.Record.Key != child.Record.Key {
				return nil // it has been removed, moved or renamed meanwhile, and git's reflog leads it to the new name
			}
			return child.Amend(func(record *project.Record) { record.Base = git.Heads + to })
		}, "keep %s stacked on it", child.Key)
	}
	return steps, err
}

// movePull keeps the pull request in view without a request to the forge, and with it what has been sent of its feedback.
func (r *renamer) movePull(ctx context.Context, from, to string) error {
	if len(cache.Read(r.project.Repo).Pulls) == 0 {
		return nil
	}
	return cache.Update(ctx, r.project.Repo, func(known *cache.Cache) {
		if pull, found := known.Pulls[from]; found {
			known.Pulls[to] = pull
			delete(known.Pulls, from)
		}
	})
}

// planWorkspaces looks under the old key, since a workspace that has lost its tie to the folder is known only by its name.
func (r *renamer) planWorkspaces(ctx context.Context, oldKey, newKey string) (steps plan.Plan, err error) {
	before := *r.issue
	before.Key = oldKey
	where := r.project.Locate(ctx, &before)
	if where.Err == nil && where.Stopped != nil {
		r.caller.Warn("A workspace that the backend restores will have the old name: %s", ui.FirstLine(where.Stopped))
	}
	for _, w := range where.Open {
		renamer, err := port.Need[port.Renamer](w.Backend, "rename a workspace")
		if err != nil {
			return nil, err
		}
		name := r.project.On(w.Backend).Ref(newKey, before.Dir).Name
		info := w.Backend.Describe()
		steps.Add(func(ctx context.Context) error {
			if err := renamer.Rename(ctx, w.Ref, name); !errors.Is(err, port.ErrNotFound) {
				return err
			}
			return nil
		}, "rename the %s %s '%s' to '%s'", info.Name, info.Noun, w.Name, name)
	}
	return steps, where.Err
}

// rewriteHint keeps the next command of an issue that iw run has parked one that works.
func (r *renamer) rewriteHint(oldKey, newKey string) error {
	file := r.issue.Progress()
	progress, _, err := file.Read()
	if err != nil || progress.Hint == "" {
		return err
	}
	inCommand := regexp.MustCompile(`(\biw(?: [a-z]+){1,2} )` + regexp.QuoteMeta(oldKey) + `($|[^\w-])`)
	progress.Hint = inCommand.ReplaceAllString(progress.Hint, "${1}"+newKey+"${2}")
	return file.Write(progress)
}

// conclude ends the journal.
func (r *renamer) conclude(ctx context.Context, renaming project.Renaming) error {
	c, from := r.issue, renaming.From
	err := c.Amend(func(record *project.Record) {
		record.Renaming = nil
		if !slices.Contains(record.FormerNames, from) {
			record.FormerNames = append(record.FormerNames, from)
		}
		if !strings.HasPrefix(c.Key+"-", record.AttemptAt+"-") { // it is another issue's work now
			record.AttemptAt = ""
		}
	})
	if err != nil {
		return err
	}
	r.caller.Emit(event.Renamed{Key: c.Key, From: from.Key, Branch: c.Branch})
	if len(r.project.Config.Hooks.Cleanup) > 0 {
		r.caller.Warn("hooks.cleanup will get the new key. If setup has named anything after %s, such as a database, rename that too", from.Key)
	}
	cfg, err := r.project.Repo.Config(ctx)
	// The configuration may have been read before git renamed the branch's section.
	for _, upstream := range []git.Upstream{cfg.Upstream(from.Branch), cfg.Upstream(c.Branch)} {
		if upstream.Ref == git.Heads+from.Branch && from.Branch != c.Branch {
			r.caller.Emit(RemoteKeepsName{Key: c.Key, Remote: upstream.Remote, Branch: from.Branch})
			break
		}
	}
	return err
}
