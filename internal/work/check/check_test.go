package check

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

// checkAfter commits the file a in a new issue, runs script there, and then the commands as its check.
func checkAfter(t *testing.T, script string, commands ...string) (*projecttest.Fixture, Result, fault.Code) {
	f := projecttest.New(t, `hooks.check = ["""`+strings.Join(commands, ` """, """`)+` """]`)
	f.Trust()
	dir := f.AddCheckout("IW-1")
	f.Commit(dir, "a", "ours")
	f.Run(dir, "sh", "-ec", script)
	result, code := check(t, f)
	return f, result, code
}

func check(t *testing.T, f *projecttest.Fixture) (Result, fault.Code) {
	p := f.Project()
	issue, err := p.Find(t.Context(), "IW-1")
	if err != nil {
		t.Fatal(err)
	}
	result, err := Check(t.Context(), p, f.Caller(), issue)
	if err != nil {
		t.Log(err)
		return result, fault.From(err).Code
	}
	return result, ""
}

func TestTheResultHasTheCommitAndTheOutput(t *testing.T) {
	t.Parallel()
	for ending, want := range map[string]struct {
		output string
		code   fault.Code
	}{"true": {"IW-1\nours\nlast\n", ""}, "exit 3": {"IW-1\nours\n", CodeFailed}} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			f, result, code := checkAfter(t, "", "echo $IW_KEY", "echo $(cat a) >&2; "+ending, "echo last")
			checked := event.Checked{Key: "IW-1", Commit: f.Sh("git rev-parse IW-1"), Passed: want.code == ""}
			if code != want.code || result != (Result{Key: "IW-1", Commit: checked.Commit, Passed: checked.Passed, Output: want.output}) {
				t.Errorf("got %+v, %q", result, code)
			}
			if got := optest.Events[event.Checked](f.User); !slices.Equal(got, []event.Checked{checked}) {
				t.Errorf("the events are %+v", got)
			}
		})
	}
}

func TestOnlyCommittedFilesMakeItPass(t *testing.T) {
	t.Parallel()
	const needsFix = "grep -qrs --exclude=.git fixed ."
	const submodule = `git init -q ../lib; (cd ../lib; echo v1 >f; git add f; git commit -qm v1)
		git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib; git commit -qm lib;`
	for name, c := range map[string]struct {
		script, command string
		want            fault.Code
	}{
		"a commit":                {"echo fixed >a; git commit -qam fix", needsFix, ""},
		"a detached commit":       {"git switch -q --detach; echo fixed >a; git commit -qam fix", needsFix, ""},
		"an untracked file":       {"echo fixed >b", needsFix, CodeUncommitted},
		"one that status hides":   {"git config status.showUntrackedFiles no; echo fixed >b", needsFix, CodeUncommitted},
		"an edit":                 {"echo fixed >a", needsFix, CodeUncommitted},
		"a staged edit":           {"echo fixed >a; git add a", needsFix, CodeUncommitted},
		"a deleted file":          {"rm a", "test ! -e a", CodeUncommitted},
		"a hidden edit":           {"git update-index --assume-unchanged a; echo fixed >a", needsFix, CodeUncommitted},
		"an edit in a submodule":  {submodule + "echo fixed >lib/f", needsFix, CodeUncommitted},
		"a submodule's commit":    {submodule + "echo fixed >lib/f; git -C lib commit -qam fix", needsFix, CodeUncommitted},
		"an edit by the check":    {"", "echo fixed >a; " + needsFix, CodeFailed},
		"a report that it leaves": {"", "touch report", ""},
		"a commit by the check":   {"", "echo fixed >a; git commit -qam fix || true", ""},
		"a commit that breaks it": {"", "grep -q ours a && echo broken >a && git commit -qam break", CodeFailed},
		"commits without end":     {"", "echo more >>a; git commit -qam more", project.CodeBranchMoved},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, result, code := checkAfter(t, c.script, c.command)
			if code != c.want || result.Passed != (c.want == "") {
				t.Errorf("got %q, want %q: %+v", code, c.want, result)
			}
			if head := f.Sh("git -C ../app-IW-1 rev-parse HEAD"); result.Passed && result.Commit != head {
				t.Errorf("%s has passed, and HEAD is %s", result.Commit, head)
			}
		})
	}
}

func TestLongOutputKeepsItsEnds(t *testing.T) {
	t.Parallel()
	_, result, _ := checkAfter(t, "", "seq 100000")
	ends := strings.HasPrefix(result.Output, "1\n2\n") && strings.HasSuffix(result.Output, "\n100000\n")
	if !ends || !result.Truncated || len(result.Output) > headBytes+tailBytes+100 {
		t.Errorf("%d bytes; truncated: %t; both ends: %t", len(result.Output), result.Truncated, ends)
	}
}

func TestWhatIsNotRunHasNotPassed(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]fault.Code{"": CodeNotConfigured, `hooks.check = "true"`: "untrusted", `hooks.check = []`: CodeNotConfigured} {
		t.Run(config, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, config)
			f.AddCheckout("IW-1")
			if result, code := check(t, f); code != want || result.Passed || len(optest.Events[event.Checked](f.User)) > 0 {
				t.Errorf("got %+v, %q", result, code)
			}
		})
	}
}

func TestACheckRunsWhileAnotherCommandHoldsTheIssue(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `hooks.check = "true"`)
	f.Trust()
	f.AddCheckout("IW-1")
	defer f.LockKey("IW-1").Release() // as iw pr create does while a pre-push hook runs
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if result, err := Check(ctx, f.Project(), f.Caller(), f.Checkout("IW-1")); err != nil || !result.Passed {
		t.Errorf("got %+v, %v", result, err)
	}
}
