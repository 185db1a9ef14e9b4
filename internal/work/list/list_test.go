package list_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/port"
)

func listRows(t *testing.T, f *projecttest.Fixture) ([]list.Row, []error) {
	return list.New(t.Context(), f.Project(), nil).List(t.Context())
}

func TestClosedAndFinishedIssuesComeLastAndTheRestByNumber(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Commit(f.AddCheckout("IW-1"), "finished", "text")
	edited := f.AddCheckout("IW-2")
	f.Commit(edited, "edited", "text")
	f.Sh("git merge -q --no-edit IW-1; git merge -q --no-edit IW-2")
	f.Write(filepath.Join(edited, "edited"), "more text")
	f.AddCheckout("IW-10")
	f.AddCheckout("IW-9")
	f.Sh("git worktree add -q -b IW-3 ../app-IW-3")

	rows, problems := listRows(t, f)
	var keys, merged []string
	for _, row := range rows {
		keys = append(keys, row.Key)
		if row.Merged() {
			merged = append(merged, row.Key)
		}
	}
	if !slices.Equal(keys, []string{"IW-2", "IW-9", "IW-10", "IW-3", "IW-1"}) || !slices.Equal(merged, []string{"IW-2", "IW-1"}) || len(problems) > 0 {
		t.Errorf("got %q, of which %q are merged: %v", keys, merged, problems)
	}
}

func TestAMergedIssueIsNotFinishedWhileItsAgentHasAMessage(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Commit(f.AddCheckout("IW-1"), "file", "text")
	f.Sh("git merge -q IW-1")
	owner, _ := proc.Identify(os.Getpid())
	agents := f.Checkout("IW-1").AgentDir()
	run := agent.Run{Pane: f.Backend.Open[0].Panes[0].ID, Kind: "robot", Owner: owner, Terminal: owner}
	run.Started = time.Now().Add(-time.Hour)
	if err := agents.Add(t.Context(), run, agent.Reported{State: port.Idle}); err != nil {
		t.Fatal(err)
	}
	if rows, _ := listRows(t, f); !rows[0].Finished() {
		t.Errorf("it is not finished with an idle agent: %+v", rows[0].Agent)
	}

	if _, err := agents.Note(t.Context(), owner, agent.Sent{}); err != nil {
		t.Fatal(err)
	}
	if rows, _ := listRows(t, f); rows[0].Finished() || rows[0].Agent.State != port.Idle {
		t.Errorf("after a message, finished is %t and the agent is %+v", rows[0].Finished(), rows[0].Agent)
	}
}

func TestBackendThatIsDownLeavesOnlyTheWorkspaceUnknown(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Commit(f.AddCheckout("IW-1"), "file", "text")
	f.Backend.Down = errors.New("no server")

	rows, problems := listRows(t, f)
	if !slices.Contains(problems, f.Backend.Down) {
		t.Errorf("the problems are %v", problems)
	}
	if open := rows[0].Workspace.Open; open != nil {
		t.Errorf("open is %t", *open)
	}
	if ahead := rows[0].Git.Ahead; ahead == nil || *ahead != 1 {
		t.Errorf("git's answer is %+v", rows[0].Git)
	}
}

func TestWorkspaceThatMerelySitsInTheFolderIsNotOwned(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	f.Backend.Open = []port.Workspace{{ID: "1", Name: "by-hand", Panes: []port.Pane{{ID: "1", Dir: dir}}}}

	rows, _ := listRows(t, f)
	if got := rows[0].Workspace; got.Name != "by-hand" || !*got.Open || *got.Owned {
		t.Errorf("got %s, open %t, owned %t", got.Name, *got.Open, *got.Owned)
	}
}

func TestStatusCountsAFileThatIsStagedAndModifiedAsBoth(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Run(f.AddCheckout("IW-1"), "sh", "-ec", "echo one >both; git add both; echo two >>both; touch loose")

	detail, err := list.Status(t.Context(), f.Project(), f.Caller(), f.Checkout("IW-1"), 0)
	if err != nil {
		t.Fatal(err)
	}
	if *detail.Changes != (list.Changes{Staged: 1, Modified: 1, Untracked: 1}) {
		t.Errorf("the changes are %+v", *detail.Changes)
	}
	if !slices.Equal(detail.Files, []list.FileReport{{Status: "AM", Path: "both"}, {Status: "??", Path: "loose"}}) {
		t.Errorf("the files are %+v", detail.Files)
	}
}
