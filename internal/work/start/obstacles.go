package start

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/tcpports"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// checkKeyIsStillFree chooses again a key that was made of the branch. If another
// comes out, it sets that and fails with errKeyTaken.
func (s *starter) checkKeyIsStillFree(ctx context.Context) error {
	if !s.issue.keyFromBranch {
		return nil
	}
	best, err := keyForBranch(ctx, s.project, s.branch)
	if err != nil || best == s.issue.Key {
		return err
	}
	s.issue.Key = best
	return errKeyTaken
}

// checkouts lists the worktrees. It reads afresh those that could be in the way.
func (s *starter) checkouts(ctx context.Context) ([]*project.Checkout, error) {
	all, err := project.CheckoutsAbout(ctx, s.project, s.inTheWay)
	if err != nil {
		return nil, err
	}
	return all, s.project.Repo.CheckMainKnown()
}

func (s *starter) inTheWay(c *project.Checkout) bool {
	return c.Key == s.issue.Key || c.Dir == s.dir || c.Branch == s.branch
}

// splitStale takes out of all the registrations that are in the way and whose folder is gone.
func (s *starter) splitStale(all []*project.Checkout) (stale, others []*project.Checkout) {
	for _, c := range all {
		if s.inTheWay(c) && c.Missing && !c.Locked && c.BrokenLink() == nil {
			stale = append(stale, c)
		} else {
			others = append(others, c)
		}
	}
	return stale, others
}

// membersOf are those that the issue had when its folder was deleted. The new worktree leads them.
func (s *starter) membersOf(stale []*project.Checkout) []project.Tie {
	for _, c := range stale {
		if c.Key == s.issue.Key {
			return c.Record.Members
		}
	}
	return nil
}

// planClearStale unregisters worktrees whose folder is gone. The index and HEAD of
// one may still hold work, so they go to the trash.
func (s *starter) planClearStale(stale []*project.Checkout) plan.Plan {
	var steps plan.Plan
	for _, c := range stale {
		steps.Add(func(ctx context.Context) error {
			if c.Key == s.issue.Key && c.Leads() { // or else an undo would give its members a second lead
				if err := c.Amend(func(record *project.Record) { record.Members = nil }); err != nil {
					return err
				}
			}
			if err := trash.Of(s.project.Repo).Clear(ctx, c.Worktree, c.Key, remove.PolicyOf(s.project)); err != nil {
				return err
			}
			s.caller.Emit(RegistrationCleared{Key: c.Key, Dir: c.Dir})
			_, err := tcpports.Release(ctx, c.Admin)
			return err
		}, "clear the registration of %s, whose folder is gone", c.Dir)
	}
	return steps
}

// checkFree refuses a key, a folder or a branch that one of others, or anything else, has.
func (s *starter) checkFree(ctx context.Context, others []*project.Checkout) error {
	occupied := paths.Exists(s.dir)
	for _, c := range others {
		switch {
		case c.Key != s.issue.Key && c.Dir != s.dir && (!occupied || !paths.Same(c.Dir, s.dir)):
		case c.BrokenLink() != nil:
			return c.BrokenLink()
		case c.Missing:
			return fault.New(project.CodeWorktreeExists, "%s has a locked worktree whose folder is not there: %s", c.Key, c.Dir).
				WithHint("Bring the folder back, or run 'git worktree unlock' on it")
		default:
			return fault.New(project.CodeWorktreeExists, "Directory %s already exists", filepath.Base(c.Dir)).
				WithHint("Use 'iw open %s' to open existing worktree", c.Key)
		}
	}
	if err := cmp.Or(s.project.CheckNotForgotten(s.dir), s.project.CheckNotFormerKey(others, s.issue.Key)); err != nil {
		return err
	}
	if occupied {
		return fault.New(trash.CodePathInUse, "Directory %s already exists, and is not a worktree of this repository", filepath.Base(s.dir)).
			WithHint("Move %s away, or change worktree.path", s.dir)
	}
	if holder, held := s.project.HolderOf(ctx, others, s.branch); held {
		return fault.New(trash.CodeBranchInUse, "Branch '%s' is already checked out at %s", s.branch, holder.Dir).
			WithHint("Work there, or switch that checkout to another branch first")
	}
	// The key finds such a worktree already, so a second one needs a branch by name.
	if found := project.OnBranchOf(others, s.issue.Key); len(found) > 0 && s.issue.branch == "" {
		return fault.New(project.CodeWorktreeExists, "%s has a worktree already, on branch '%s': %s", s.issue.Key, found[0].Branch, found[0].Dir).
			WithHint("Use 'iw open %s' to open existing worktree, or --branch %s for a second one", found[0].Key, run.Quote(s.branch))
	}
	return nil
}

// checkNotRenamedWork refuses to track a remote's branch that one of others has pushed before it
// was renamed. The new issue would get its commits, and both would have one pull request.
func (s *starter) checkNotRenamedWork(ctx context.Context, track git.Upstream, others []*project.Checkout) error {
	for _, c := range others {
		if !c.FollowsFormerName(track) {
			continue
		}
		cfg, err := s.project.Repo.Config(ctx)
		if err != nil {
			return err
		}
		if cfg.Upstream(c.Branch) == track {
			return fault.New(trash.CodeBranchInUse, "%s has the work of %s, which has been renamed", git.ShortName(track.Tracking()), c.Key).
				WithHint("Go on with that by 'iw open %s', or start afresh with: iw start %s --branch NAME", c.Key, s.issue.Key)
		}
	}
	return nil
}

// inquiry is the questions that the backend and git answer while the worktrees are being read.
type inquiry struct {
	running sync.WaitGroup
	cancel  context.CancelFunc
	err     error
	// refs are those that may be similar branches.
	refs []string
}

// beginInquiry asks whether the workspace exists, and which branches may be the issue's. It
// also has the repository load its configuration, which keeps the answer.
func (s *starter) beginInquiry(ctx context.Context) *inquiry {
	asking, cancel := context.WithCancel(ctx)
	i := &inquiry{cancel: cancel}
	i.running.Go(func() { i.err = s.checkNoWorkspace(asking) })
	i.running.Go(func() { _, _ = s.project.Repo.Config(ctx) })
	i.running.Go(func() { i.refs = s.refsWithNumber(asking) })
	return i
}

// workspaceErr waits for the answers. It is nil if the workspace can be made.
func (i *inquiry) workspaceErr() error {
	i.running.Wait()
	return i.err
}

func (i *inquiry) stop() {
	i.cancel()
	i.running.Wait()
}

// checkNoWorkspace also refuses a backend that is down.
func (s *starter) checkNoWorkspace(ctx context.Context) error {
	ref := s.project.Ref(s.issue.Key, s.dir)
	if s.opts.Lead != nil || s.batch.rulesOut(ref) {
		return nil
	}
	taken, err := s.project.Backend.Exists(ctx, ref)
	if !taken {
		return err
	}
	info := s.project.Backend.Describe()
	// The hint's first line is the Scala tool's.
	all, _ := project.Workspaces(ctx, s.project.Backend)
	workspace, _ := port.Resolve(all, ref)
	hint := fmt.Sprintf("Use 'iw open %s' to attach to existing %s\nIf it has no worktree, get there with: %s", s.issue.Key, info.Noun, info.Reach(workspace))
	return port.Fail(port.ErrExists, hint, "%s %s '%s' already exists", ui.Capitalised(info.Name), info.Noun, ref.Name)
}
