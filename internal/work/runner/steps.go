package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/issues"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/sync"
	"github.com/iterative-works/iw/internal/work/talk"
)

// stepper takes one step for one issue, beside the loop.
type stepper struct {
	*Run
	caller *op.Caller
	state  backlog.Issue
	// parts are as they were when the step was decided on.
	parts parts

	// The rest is of the part that the step is taken in, which at first is the lead.
	project  *project.Project
	forge    *hosting.Forge
	checkout *project.Checkout
	head     string
	pull     hosting.Pull
}

func (l *loop) newStepper(i *issue, state backlog.Issue) stepper {
	s := stepper{Run: l.Run, caller: l.stepCaller(), state: state, parts: slices.Clone(i.parts), project: l.project, forge: l.forge}
	for n, p := range s.parts {
		s.parts[n].Checkout = new(*p.Checkout) // operations change theirs
		if p.IsLead() {
			s.head, s.pull = p.work.Head, p.pull
		}
	}
	return s
}

func (s stepper) take(ctx context.Context) backlog.Outcome {
	if s.state.Step == backlog.Start {
		if s.wasMerged(s.state.Key) { // by hand, while it was in the queue
			return backlog.Outcome{Merged: true}
		}
		return s.outcomeOf(s.start(ctx))
	}
	var err error
	if s.checkout, err = s.project.FindPresent(ctx, s.state.Key); err != nil {
		return s.outcomeOf(err)
	}
	steps := map[backlog.Step]func(context.Context) (backlog.Outcome, error){
		backlog.Send:         s.send,
		backlog.Commit:       s.commitAll,
		backlog.Check:        s.checkAll,
		backlog.Sync:         s.syncAllConflicting,
		backlog.Publish:      s.publish,
		backlog.ReadFeedback: s.readAllFeedback,
		backlog.Land:         s.land,
		backlog.ClearAway:    s.clearAway,
	}
	outcome, err := steps[s.state.Step](ctx)
	if err != nil && !paths.Exists(s.checkout.Admin) { // the next look finds it withdrawn
		return backlog.Outcome{Trouble: ui.FirstLine(err)}
	}
	if err != nil {
		return s.outcomeOf(err)
	}
	return outcome
}

// passingCodes are failures that mean only that now is a bad moment.
var passingCodes = []fault.Code{
	project.CodeBranchMoved, sync.CodeFetchFailed, talk.CodeBlocked, talk.CodeHasDraft, fault.Interrupted,
}

// outcomeOf sorts a failure: it either passes by itself, or needs a person. None goes to the agent.
func (s stepper) outcomeOf(err error) backlog.Outcome {
	failed := fault.From(err)
	switch {
	case err == nil:
		return backlog.Outcome{}
	case pulls.IsPassing(err) || slices.Contains(passingCodes, failed.Code):
		return backlog.Outcome{Trouble: ui.FirstLine(err), RetryAfter: apiclient.RetryAfter(err)}
	case failed.Code == pulls.CodeUnconfirmed: // its own hint is a flag that iw run lacks
		return backlog.Outcome{Refusal: failed.Message, Hint: "Settle that on the forge, or merge it yourself with 'iw pr merge " + s.state.Key + "'"}
	}
	hint := cmp.Or(failed.Hint, "See 'iw status "+s.state.Key+"'")
	return backlog.Outcome{Refusal: failed.Message, Hint: strings.TrimSuffix(hint, ".")}
}

// start launches no agent. The task is a message like any other, so that a kill cannot repeat it.
func (s stepper) start(ctx context.Context) error {
	if _, err := s.project.Find(ctx, s.state.Key); err == nil && !paths.Exists(s.project.StartJournal(s.state.Key).Path) {
		return nil // the user has started it while it was in the queue
	}
	if err := s.fetchBase(ctx); err != nil {
		return err
	}
	opts := start.Options{NoFocus: true, Base: s.base, KeepBase: true}
	issue, err := start.Resolve(ctx, s.project, s.caller, s.state.Key, opts)
	if err != nil {
		return err
	}
	_, err = start.Start(ctx, s.project, s.caller, issue, opts)
	return err
}

// fetchBase must succeed. A start only warns if it cannot fetch, and the branch might then lack its blockers' work.
func (s stepper) fetchBase(ctx context.Context) error {
	if s.forge == nil {
		return nil
	}
	branch, isRemote := strings.CutPrefix(s.base, s.forge.Remotes.Target+"/")
	if !isRemote {
		return nil
	}
	base := git.Upstream{Remote: s.forge.Remotes.Target, Ref: git.Heads + branch}
	if err := s.project.Repo.Network().Fetch(ctx, fetchDeadline, base, base.Tracking()); err != nil {
		return fault.New(sync.CodeFetchFailed, "Could not fetch %s: %w", s.base, err)
	}
	return nil
}

const fetchDeadline = 5 * time.Minute

func (s stepper) send(ctx context.Context) (backlog.Outcome, error) {
	workspace, err := s.project.WorkspaceIfOpen(ctx, s.checkout)
	if err != nil {
		return backlog.Outcome{}, err
	}
	message := s.state.Outbox
	if err := s.beginMerge(ctx, *message); err != nil {
		return backlog.Outcome{}, err
	}
	agents := s.checkout.Agents(workspace)
	running := len(agents) > 0 && agents[0].Running()
	name := s.request.Agent
	if len(agents) > 0 && message.Kind != backlog.Task {
		name = agents[0].Name() // the conversation is that agent's
	}
	text, err := s.textOf(ctx, *message, running || launch.CanResume(s.project, s.checkout, name))
	switch {
	case err != nil:
	case s.checkout.Hooks().PromptWaits(): // a killed run has queued it, and has not launched the agent
		_, err = start.Open(ctx, s.project, s.caller, s.checkout, start.Options{NoFocus: true})
	case running:
		_, err = talk.Send(ctx, s.project, s.caller, s.checkout, talk.SendRequest{Text: string(text), FirstTried: message.Tried})
	default:
		_, err = start.Open(ctx, s.project, s.caller, s.checkout, start.Options{NoFocus: true, Prompt: text, Agent: name})
	}
	return backlog.Outcome{}, err
}

func (s stepper) beginMerge(ctx context.Context, message backlog.Message) error {
	c := s.checkout
	if in := s.parts.named(message.MergeIn); in != nil {
		c = in.Checkout
	} else if message.MergeIn != "" { // it has left the issue
		return nil
	}
	if message.Merge == "" || c.Operation() != "" {
		return nil
	}
	return c.BeginMerge(ctx, message.Merge)
}

// textOf puts the task ahead of a message that begins a new conversation, as after a crash.
func (s stepper) textOf(ctx context.Context, message backlog.Message, conversationGoesOn bool) ([]byte, error) {
	switch {
	case message.Kind == backlog.Task:
		return s.task(ctx)
	case conversationGoesOn:
		return []byte(message.Text), nil
	}
	task, err := s.task(ctx)
	if err != nil && !pulls.IsPassing(err) { // the user has given the task by hand
		return []byte(message.Text), nil
	}
	const bridge = "You began this task in an earlier session, and your work so far is in this worktree."
	return fmt.Appendf(task, "\n\n%s\n\n%s", bridge, message.Text), err
}

// task is the tracker's text, the user's, and the instruction to commit.
func (s stepper) task(ctx context.Context) ([]byte, error) {
	if s.isTracked(ctx, s.state.Key) {
		task, err := issues.TaskOf(ctx, s.project, s.caller, s.state.Key, s.taskEnding())
		return task.Prompt, err
	}
	if len(s.request.Prompt) == 0 {
		return nil, fault.New(fault.Usage, "It has no commit, and no tracker has its text").WithHint("Give its agent a task with --prompt TEXT")
	}
	return s.taskEnding(), nil
}

func (s stepper) commitAll(ctx context.Context) (backlog.Outcome, error) {
	return s.each(ctx, func(p part) bool { return p.work.Uncommitted != "" || p.work.Operation == "merge" }, stepper.commit)
}

func (s stepper) commit(ctx context.Context) (backlog.Outcome, error) {
	edits, err := s.checkout.Uncommitted(ctx)
	if err != nil {
		return backlog.Outcome{}, err
	}
	merging := s.checkout.Operation() == "merge"
	var files, unresolved []string
	for _, edit := range edits {
		if merging && !edit.Conflicted { // as a rule these are the base's
			continue
		}
		if merging && !s.checkout.IsResolved(edit.Path) {
			unresolved = append(unresolved, edit.Path)
		}
		if edit.Repository || (edit.Conflicted && !merging) {
			return backlog.Outcome{}, fault.New(check.CodeUncommitted, "Its agent has left %s uncommitted, which is a repository or has a conflict", edit.Path).
				WithHint("Commit it yourself, or remove it")
		}
		files = append(files, edit.Path)
	}
	if len(unresolved) > 0 {
		const request = "These files still have conflicts. Edit or delete each. To keep one as it is, touch it."
		return problem(nil, "Its conflicts are not resolved", request, strings.Join(unresolved, "\n")), nil
	}
	subject := "commit what the agent left uncommitted"
	if merging {
		subject = "merge its base, with the conflicts as the agent resolved them"
	}
	message := s.state.Key + ": " + subject + "\n\n" + strings.Join(files, "\n")
	if err := s.checkout.CommitAll(ctx, message); err != nil {
		return problem(nil, "Its work cannot be committed", "I tried to commit your work, and git refused. Fix the cause.", err.Error()), ctx.Err()
	}
	s.caller.Emit(event.Committed{Key: s.state.Key, Files: files})
	return backlog.Outcome{}, nil
}

// longestOutput is how many bytes of a program's output go to the agent.
const longestOutput = 24 << 10

// problem is an outcome for the agent. The output is quoted, so that it cannot pass for the user's words.
func problem(ids []string, summary, request, output string) backlog.Outcome {
	end := strings.ToValidUTF8(output[max(0, len(output)-longestOutput):], "")
	text := request + "\n\n" + apiclient.QuoteAtMost(apiclient.Text(end), 2*longestOutput)
	return backlog.Outcome{Problem: &backlog.Problem{IDs: ids, Summary: summary, Text: text}}
}

func (s stepper) checkAll(ctx context.Context) (backlog.Outcome, error) {
	return s.each(ctx, func(p part) bool { return p.isToLand() && check.Configured(p.Project) }, stepper.check)
}

func (s stepper) check(ctx context.Context) (backlog.Outcome, error) {
	result, err := check.Check(ctx, s.project, s.caller, s.checkout)
	if fault.Is(err, check.CodeFailed) {
		request := fmt.Sprintf("%s\nFix the cause, and commit. This is the end of its output:", ui.FirstLine(err))
		return problem([]string{"check/" + result.Commit}, "The check fails", request, result.Output), nil
	}
	if err != nil && !fault.Is(err, check.CodeUncommitted) {
		return backlog.Outcome{}, err
	}
	left, lookErr := check.Uncommitted(ctx, s.project, s.checkout)
	if len(left) > 0 {
		request := "The project's check leaves these files changed. Commit those that belong to the task, and have git ignore the rest:"
		return problem(nil, "The check leaves uncommitted files", request, remove.ListWork(left)), nil
	}
	return backlog.Outcome{Checked: result.Commit}, cmp.Or(err, lookErr)
}

// sync gives a conflict as the outcome's Problem.
func (s stepper) sync(ctx context.Context) (moved bool, conflict backlog.Outcome, err error) {
	request := sync.Request{Merge: s.project.Config.SyncByMerge || s.state.MergesBase, NoFetch: s.forge == nil, MustFetch: s.forge != nil}
	result, err := sync.Sync(ctx, s.project, s.caller, s.checkout, request)
	switch {
	case fault.Is(err, sync.CodeConflict):
		return false, s.conflict(*result.Sync, fault.From(err).Hint), nil
	case err == nil && result.Skipped != "" && !strings.HasPrefix(result.Skipped, "landed"):
		err = fault.New(project.CodeBranchMoved, "It cannot be synced now (%s)", result.Skipped)
	}
	return result.Outcome != sync.UpToDate, backlog.Outcome{}, err
}

// conflict has the agent catch up with the base. For one that may not write to git's folder, iw begins a merge.
func (s stepper) conflict(failed project.SyncReport, hint string) backlog.Outcome {
	commands, _, _ := strings.Cut(hint, "\n  iw sync") // the run does that, and for this issue alone
	request := "Catch up with it, resolve the conflicts, and commit.\n" + commands
	if s.state.CannotCommit {
		request = "I have begun to merge it in. Edit the files so that no conflict marker is left, and leave the commit to me."
	}
	text := fmt.Sprintf("This branch conflicts with its base, %s. %s\nThe conflicts are in:", failed.Base, request)
	outcome := problem([]string{"conflict/" + failed.From}, "It conflicts with "+failed.Base, text, strings.Join(failed.Conflicts, "\n"))
	if s.state.CannotCommit {
		outcome.Problem.Merge = failed.Base
	}
	return outcome
}

func (s stepper) syncAllConflicting(ctx context.Context) (backlog.Outcome, error) {
	conflicts := func(p part) bool {
		return p.isToLand() && (p.work.Conflicts || p.pullFacts().State == backlog.Conflicting)
	}
	return s.each(ctx, conflicts, stepper.syncConflicting)
}

func (s stepper) syncConflicting(ctx context.Context) (backlog.Outcome, error) {
	moved, conflict, err := s.sync(ctx)
	if err == nil && !moved && conflict.Problem == nil {
		conflict.Trouble = "The forge sees a conflict with the base, and git does not"
	}
	return conflict, err
}

func (s stepper) publish(ctx context.Context) (backlog.Outcome, error) {
	request := pulls.CreateRequest{NoHooks: true, Commit: s.head}
	if slices.ContainsFunc(s.parts, func(p part) bool { return p.hasWork() && !p.hasPull() }) {
		if answer, err := talk.ReadAnswer(ctx, s.project, op.Unattended(), s.checkout, ""); err == nil && answer.FromTranscript {
			request.Summary = answer.Text
		}
	}
	if !s.parts.isGroup() {
		_, err := pulls.Create(ctx, s.project, s.caller, s.checkout, request)
		return backlog.Outcome{}, err
	}
	results, err := s.group(ctx).CreatePulls(ctx, request, s.parts.heads())
	if failed := results.Errors(); len(failed) > 0 {
		err = failed[0]
	}
	return backlog.Outcome{}, err
}

func (s stepper) group(ctx context.Context) *group.Issue {
	return group.Of(ctx, s.project, s.caller, s.checkout)
}

// objectionRule follows a member's comment, so that an objection is not buried under a new commit.
const objectionRule = "If a comment asks to hold this pull request back, change nothing."

func (s stepper) readAllFeedback(ctx context.Context) (backlog.Outcome, error) {
	return s.each(ctx, part.isToLand, stepper.readFeedback)
}

func (s stepper) readFeedback(ctx context.Context) (backlog.Outcome, error) {
	seen := pullFactsOf(s.pull, s.head)
	report, err := pulls.Feedback(ctx, s.project, s.caller, s.checkout, pulls.FeedbackRequest{Skip: s.state.Sent, Unsent: true})
	if err != nil {
		return backlog.Outcome{}, err
	}
	found := backlog.Problem{Summary: "Its pull request has review comments", Text: report.Message}
	needsWork := false
	for _, item := range report.Items {
		found.IDs = append(found.IDs, item.ID)
		needsWork = needsWork || item.Kind != pulls.BotSummary
		found.FromMember = found.FromMember || item.FromMember
	}
	if found.FromMember {
		found.Text += "\n\n" + objectionRule
	}
	stillFails := slices.ContainsFunc(report.Obstacles, func(o forge.Obstacle) bool { return o.Kind == forge.ChecksFailed })
	if stillFails {
		found.Summary = "CI fails"
	}
	switch {
	case needsWork:
		found.Text += "\n\n" + backlog.CommitInstruction
	case stillFails && seen.State == backlog.CIFailed:
		found = backlog.Problem{Summary: found.Summary, Repeated: true}
	case seen.State == backlog.CIFailed: // it has been run again since
		return backlog.Outcome{Trouble: "CI has been run again"}, nil
	default:
		return backlog.Outcome{Read: seen.Revision, MayBeOpposed: report.MayBeOpposed}, nil
	}
	return backlog.Outcome{Problem: &found}, nil
}

// land merges only a branch that has its base's latest commit, since only that has been checked.
func (s stepper) land(ctx context.Context) (backlog.Outcome, error) {
	anyMoved := false
	conflict, err := s.each(ctx, part.isToLand, func(s stepper, ctx context.Context) (backlog.Outcome, error) {
		moved, conflict, err := s.sync(ctx)
		anyMoved = anyMoved || moved
		return conflict, err
	})
	if err != nil || anyMoved || conflict.Problem != nil {
		return conflict, err
	}
	outcome, err := s.merge(ctx)
	if s.outcomeOf(err).Refusal == "" || !slices.ContainsFunc(s.parts, part.hasPull) {
		return outcome, err
	}
	// What has come since the last look, such as a comment or another run of CI, need not take a person.
	if news, failed := s.readAllFeedback(ctx); failed == nil && news.Problem != nil {
		return news, nil
	}
	if s.pullHasChanged(ctx) {
		return backlog.Outcome{}, nil
	}
	return outcome, err
}

// pullHasChanged reports whether the forge has news since the step was decided on.
func (s stepper) pullHasChanged(ctx context.Context) bool {
	return slices.ContainsFunc(s.parts, func(p part) bool {
		if !p.hasPull() {
			return false
		}
		found, err := p.forge.Renew(ctx, p.Checkout)
		return err == nil && pullFactsOf(found[p.Checkout.Branch], p.work.Head) != p.pullFacts()
	})
}

// clearAway has nothing left to merge, so that a merge only removes the issue.
func (s stepper) clearAway(ctx context.Context) (backlog.Outcome, error) {
	if s.pull.State != forge.Merged { // the work has landed another way, so its pull request is left alone
		s.pull = hosting.Pull{}
	}
	outcome, err := s.merge(ctx)
	if err != nil && s.outcomeOf(err).Trouble == "" {
		return backlog.Outcome{Merged: true, Refusal: "Its worktree stays: " + ui.FirstLine(err)}, nil
	}
	return outcome, err
}

func (s stepper) merge(ctx context.Context) (outcome backlog.Outcome, err error) {
	opts := merge.Options{Checked: s.head}
	var report project.Report
	switch {
	case s.parts.isGroup():
		var merged group.MergeReport
		merged, err = s.mergeGroup(ctx)
		report = merged.Report
		outcome.Merged = merged.AllMerged
	case s.forge != nil && s.pull.Number > 0:
		var merged pulls.MergeReport
		merged, err = pulls.Merge(ctx, s.project, s.caller, remove.TargetOf(s.checkout), pulls.MergeRequest{Options: opts})
		report = merged.Report
		outcome.Merged = merged.PR != nil && merged.PR.State == forge.Merged
	default:
		report, err = merge.Merge(ctx, s.project, s.caller, remove.TargetOf(s.checkout), merge.Request{Options: opts, Method: project.ByMerge})
		outcome.Merged = report.Merge != nil && report.Merge.Commit != nil
	}
	switch {
	case !outcome.Merged:
		return outcome, err
	case err != nil:
		outcome.Refusal = "Its worktree stays: " + ui.FirstLine(err)
	case report.Skipped != "":
		outcome.Refusal = "Its worktree stays (" + report.Skipped + ")"
	}
	return outcome, nil
}

func (s stepper) mergeGroup(ctx context.Context) (group.MergeReport, error) {
	switch whole := s.group(ctx); {
	case s.state.Step == backlog.ClearAway:
		return whole.ClearAway(ctx, s.parts.heads())
	case s.forge != nil:
		return whole.MergePulls(ctx, pulls.MergeRequest{}, s.parts.heads())
	default:
		return whole.Merge(ctx, merge.Request{Method: project.ByMerge}, s.parts.heads())
	}
}
