package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/wording"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/remove"
)

func prCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pr [KEY]",
		Short: "Show, open, follow and merge an issue's pull request",
		Long:  "Asks the forge for the pull request's state, checks and reviews, and says what keeps it from\nbeing merged. Without KEY, this and the commands below it take the current worktree.",
		Example: `  iw pr
  iw pr SHOP-12 --json
  iw pr create && iw pr wait && iw pr merge --squash`,
		Args: func(cmd *cobra.Command, args []string) error {
			if hint, known := verbsOfGh[optional(args)]; known {
				return fault.New(fault.Usage, "There is no 'iw pr %s'", args[0]).WithHint("%s", hint)
			}
			return keyOrHere(cmd, args)
		},
	}
	one := func(ctx context.Context, p *project.Project, issue *project.Checkout) error {
		report, err := pulls.Show(ctx, p, a.caller(), issue)
		if err == nil {
			a.words().PullRequest(report)
		}
		return a.emit(report, err)
	}
	several := func(ctx context.Context, whole *group.Issue) error {
		results, err := whole.ShowPulls(ctx)
		wording.EachResult(a.words(), results, wording.Console.PullRequest)
		return a.finishGroup(results, results.Errors(), err)
	}
	cmd.RunE = a.inOwnerOfKey(a.onPull(cmd, one, several))
	cmd.AddCommand(prCreateCommand(a), prWaitCommand(a), prFeedbackCommand(a), prMergeCommand(a))
	return cmd
}

// verbsOfGh are what users of gh type after "pr", with iw's way to do it.
var verbsOfGh = map[string]string{
	"list":     "'iw list --refresh' shows the pull request of every issue",
	"view":     "'iw pr KEY' shows an issue's pull request, and 'iw pr' that of the current worktree",
	"checks":   "'iw pr KEY' shows the checks, and 'iw pr wait KEY' waits for them",
	"checkout": "'iw start --pr NUMBER' gives a pull request a worktree",
}

const pullRepoUsage = "take only the pull request in the repository"

// onPull finds the issue that the argument names, or the current one. It is in one repository, or in several. cmd gets --repo.
func (a *app) onPull(cmd *cobra.Command, one func(context.Context, *project.Project, *project.Checkout) error, several func(context.Context, *group.Issue) error) operation {
	repo := addRepoFlag(cmd, pullRepoUsage)
	return func(ctx context.Context, p *project.Project, args []string) error {
		name := optional(args)
		if err := a.learnPullURL(ctx, p, name); err != nil {
			return err
		}
		p, name = a.whole(ctx, p, name)
		issue, err := p.FindPresent(ctx, name)
		if err != nil {
			return err
		}
		whole, err := a.groupOf(ctx, p, issue, *repo)
		if err != nil {
			return err
		}
		if whole != nil {
			return several(ctx, whole)
		}
		return one(ctx, p, issue)
	}
}

// learnPullURL asks the forge if name is the address of a pull request that no issue is known to have.
func (a *app) learnPullURL(ctx context.Context, p *project.Project, name string) error {
	if _, isURL := key.ParsePullURL(name); !isURL {
		return nil
	}
	if _, err := p.Find(ctx, name); !fault.Is(err, project.CodeNotFound) {
		return nil
	}
	return hosting.Refresh(ctx, p, a.caller())
}

func prCreateCommand(a *app) *cobra.Command {
	var req pulls.CreateRequest
	var bodyFile string
	cmd := &cobra.Command{
		Use:   "create [KEY]",
		Short: "Push an issue's branch, and open its pull request",
		Long: `Runs hooks.check, pushes, and opens a pull request with the issue's title. Its body is the
repository's template or else the commits' text, with a reference that closes the issue. Run
again, it pushes what is new, and never overwrites a body that someone has edited. It
force-pushes only if the remote's commit was once on your branch.`,
		Example: `  iw pr create
  iw pr create SHOP-12 --draft
  iw pr create --title 'Round totals once' --body-file notes.md --reviewer maria`,
		Args: func(cmd *cobra.Command, args []string) error {
			if req.Body != "" && bodyFile != "" {
				return errors.New("--body and --body-file exclude each other")
			}
			return keyOrHere(cmd, args)
		},
	}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if bodyFile != "" {
			req.Body, err = a.readBody(bodyFile, cmd.InOrStdin())
		}
		return err
	}
	one := func(ctx context.Context, p *project.Project, issue *project.Checkout) error {
		report, err := pulls.Create(ctx, p, a.caller(), issue, req)
		if err == nil {
			a.words().PullCreated(report)
		}
		return a.emit(report, err)
	}
	several := func(ctx context.Context, whole *group.Issue) error {
		results, err := whole.CreatePulls(ctx, req, nil)
		wording.EachResult(a.words(), results, wording.Console.PullCreated)
		return a.finishGroup(results, results.Errors(), err)
	}
	cmd.RunE = a.inProject(a.onPull(cmd, one, several))
	flags := cmd.Flags()
	flags.StringVar(&req.Title, "title", "", "use this title, not the issue's")
	flags.StringVar(&req.Body, "body", "", "use this text as the body")
	flags.StringVar(&bodyFile, "body-file", "", "read the body from a `file`, or from stdin for -")
	flags.StringSliceVar(&req.Reviewers, "reviewer", nil, "ask these `logins` for a review; ORG/TEAM is a team")
	flags.BoolVar(&req.Draft, "draft", false, "open it as a draft")
	flags.BoolVar(&req.NoHooks, "no-hooks", false, "do not run hooks.check")
	addDryRunFlag(cmd, "print the plan, and push nothing")
	return cmd
}

func (a *app) readBody(file string, stdin io.Reader) (string, error) {
	read := func() ([]byte, error) { return os.ReadFile(paths.From(a.dir, file)) }
	if file == "-" {
		read = func() ([]byte, error) { return io.ReadAll(stdin) }
	}
	body, err := read()
	if err != nil {
		return "", fault.New(fault.Usage, "The body could not be read: %w", err).WithHint("Give --body-file the path of a file, or - for stdin")
	}
	return string(body), nil
}

func prWaitCommand(a *app) *cobra.Command {
	var limit time.Duration
	cmd := &cobra.Command{
		Use:   "wait [KEY]",
		Short: "Wait for the checks of the pushed commit",
		Long: `Exits with 0 when the required checks have passed, or the repository has no CI. Exits with 1
when one fails, on a conflict, or when a check waits for a person; with 5 when the forge has
not answered for 10 minutes; and with 124 on a timeout. It follows a merge queue to its end.`,
		Example: `  iw pr wait
  iw pr wait SHOP-12 --timeout 30m || iw pr feedback SHOP-12 --send`,
		Args: keyOrHere,
	}
	one := func(ctx context.Context, p *project.Project, issue *project.Checkout) error {
		report, err := pulls.Wait(ctx, p, a.caller(), issue, limit)
		if report.PR == nil {
			return err
		}
		if err == nil {
			a.words().PullAwaited(report)
		}
		result := struct {
			pulls.Report
			Error *fault.Error `json:"error,omitempty"`
		}{report, fault.From(err)}
		return cmp.Or(a.emit(result, nil), failureOf(result.Error))
	}
	several := func(ctx context.Context, whole *group.Issue) error {
		results, err := whole.WaitForPulls(ctx, limit)
		wording.EachResult(a.words(), results, wording.Console.PullAwaited)
		return a.finishGroup(results, results.Errors(), err)
	}
	cmd.RunE = a.inOwnerOfKey(a.onPull(cmd, one, several))
	cmd.Flags().Var((*timeout)(&limit), "timeout", timeoutUsage)
	return cmd
}

func prFeedbackCommand(a *app) *cobra.Command {
	var send bool
	cmd := &cobra.Command{
		Use:   "feedback [KEY]",
		Short: "Gather failed checks and review comments as one message",
		Long: `Prints a conflict, the failed checks with the ends of their logs, and the comments of the
project's members and of review bots. If there is none of these, it prints and sends nothing.`,
		Example: `  iw pr feedback
  iw pr feedback SHOP-12 --send`,
		Args: keyOrHere,
	}
	one := func(ctx context.Context, p *project.Project, issue *project.Checkout) (err error) {
		var report pulls.FeedbackReport
		if send {
			report, err = pulls.SendFeedback(ctx, p, a.caller(), issue)
		} else {
			report, err = pulls.Feedback(ctx, p, a.caller(), issue, pulls.FeedbackRequest{})
		}
		if err == nil {
			a.words().PullFeedback(report)
		}
		return a.emit(report, err)
	}
	several := func(ctx context.Context, whole *group.Issue) (err error) {
		var feedback group.Feedback
		if send {
			feedback, err = whole.SendFeedback(ctx)
		} else {
			feedback, err = whole.Feedback(ctx, func(project.Part) pulls.FeedbackRequest { return pulls.FeedbackRequest{} })
		}
		if err == nil {
			a.words().GroupFeedback(feedback)
		}
		return a.finishGroup(feedback, feedback.Errors(), err)
	}
	cmd.RunE = a.inOwnerOfKey(a.onPull(cmd, one, several))
	cmd.Flags().BoolVar(&send, "send", false, "give the issue's agent what it has not been sent yet")
	return cmd
}

func prMergeCommand(a *app) *cobra.Command {
	var req pulls.MergeRequest
	var squash, rebase bool
	var leaving *leaveFlag
	var repo *string
	cmd := &cobra.Command{
		Use:   "merge [KEY]",
		Short: "Merge an issue's pull request, and remove the issue",
		Long: `Has the forge merge exactly the commit that was checked, which must be the branch's tip, if
the forge's rules allow it. Then it removes the worktree and the branch as prune does, and
'iw undo' brings them back. From inside the issue it keeps the worktree, unless you add
--leave. Where there is a merge queue, it joins that and keeps the worktree.`,
		Example: `  iw pr merge SHOP-12
  iw pr merge SHOP-12 --squash --keep`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case squash && rebase:
				return errors.New("--squash and --rebase exclude each other")
			case req.Keep && leaving.given:
				return errors.New("--keep and --leave exclude each other")
			case squash:
				req.Method = forge.Squash
			case rebase:
				req.Method = forge.Rebase
			}
			return keyOrHere(cmd, args)
		},
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			surviveClosedPipe()
			if err := a.learnPullURL(ctx, p, optional(args)); err != nil {
				return err
			}
			p, name := a.whole(ctx, p, optional(args))
			issue, err := remove.Find(ctx, p, name)
			if err != nil {
				return err
			}
			req.Leave = leaving.option()
			whole, err := a.groupToMerge(ctx, p, issue, *repo, req.Yes)
			if err != nil {
				return plan.Failure(err)
			}
			if _, isURL := key.ParsePullURL(optional(args)); isURL && whole != nil && *repo == "" {
				return fault.New(fault.Usage, "That pull request is one part of %s, which has several repositories", issue.Key).
					WithHint("Merge them all with '%s', or just one by adding --repo NAME", run.Quote("iw", "pr", "merge", issue.Key))
			}
			if whole != nil {
				report, err := whole.MergePulls(ctx, req, nil)
				return a.finishGroupMerge(ctx, p, leaving, report, err)
			}
			report, err := pulls.Merge(ctx, p, a.caller(), issue, req)
			if err != nil {
				return err
			}
			a.words().PullMerged(report)
			return a.emit(report, a.depart(ctx, p, leaving))
		}),
	}
	leaving = addLeaveFlag(cmd)
	repo = addRepoFlag(cmd, pullRepoUsage)
	flags := cmd.Flags()
	flags.BoolVar(&squash, "squash", false, "land the branch as one commit")
	flags.BoolVar(&rebase, "rebase", false, "land copies of its commits, with no merge commit")
	flags.BoolVar(&req.Keep, "keep", false, "keep the worktree, its branch and its workspace")
	flags.BoolVarP(&req.Yes, "yes", "y", false, "merge where iw would ask first; the forge's rules and required checks still refuse")
	flags.BoolVar(&req.Admin, "admin", false, "bypass required checks, reviews and the merge queue, if your login is allowed to")
	flags.BoolVar(&req.NoHooks, "no-hooks", false, "do not run the cleanup hooks")
	addDryRunFlag(cmd, "print the plan, and merge nothing")
	return cmd
}
