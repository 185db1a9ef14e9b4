package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/iterative-works/iw/internal/run"
)

// headLock is a running git update-ref that has locked a worktree's HEAD and its branch, and waits for "commit" on
// its input to move them. Meanwhile no git can commit or switch there. If iw is killed, the input ends, and git
// releases the locks.
type headLock struct {
	git           *run.Process
	input, output *os.File
}

// lockHead fails with ErrHeadMoved unless the worktree is on the planned branch and commit.
func (u *WorktreeUpdate) lockHead(ctx context.Context, e Editor) (*headLock, error) {
	head, err := startUpdateRef(ctx, e, u.Reason)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(head.input, "start")
	if u.Branch == "" {
		fmt.Fprintln(head.input, "option no-deref")
	}
	fmt.Fprintf(head.input, "update HEAD %s %q\n", u.To, u.From)
	if u.From != "" {
		fmt.Fprintln(head.input, "update ORIG_HEAD", u.From)
	}
	fmt.Fprintln(head.input, "prepare")
	if !head.await("prepare: ok") {
		err := cmp.Or(head.wait(), errors.New("git did not lock HEAD"))
		if now, _ := u.worktree.Head(ctx); now != "" && now != u.From {
			return nil, ErrHeadMoved
		}
		return nil, err
	}
	if u.Branch != "" && u.repo.BranchAt(ctx, u.worktree.Dir) != u.Branch {
		head.abort()
		return nil, ErrHeadMoved
	}
	return head, nil
}

func startUpdateRef(ctx context.Context, e Editor, reason string) (*headLock, error) {
	gitsInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer gitsInput.Close()
	output, gitsOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer gitsOutput.Close()
	// A reftable has one lock for all branches, so parallel updates take turns.
	cmd := e.detached(e.command("-c", "reftable.lockTimeout=60000", "update-ref", "-m", cmp.Or(reason, "iw"), "--stdin"))
	cmd.Stdin = gitsInput
	cmd.Stdout = gitsOutput
	git, err := cmd.Start(ctx)
	if err != nil {
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	return &headLock{git: git, input: input, output: output}, nil
}

// await reads git's output up to the line. It is false if git ends without printing it.
func (h *headLock) await(line string) bool {
	for lines := bufio.NewScanner(h.output); lines.Scan(); {
		if lines.Text() == line {
			return true
		}
	}
	return false
}

func (h *headLock) commit() error {
	fmt.Fprintln(h.input, "commit")
	return h.wait()
}

func (h *headLock) abort() { _ = h.wait() }

func (h *headLock) wait() error {
	h.input.Close()
	defer h.output.Close()
	return h.git.Wait()
}
