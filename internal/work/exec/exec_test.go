package exec_test

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/exec"
)

func find(t *testing.T, p *project.Project, key string) *project.Checkout {
	t.Helper()
	issue, err := p.Find(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return issue
}

func TestTheProgramGetsTheWorktreeAndItsWordsUnchanged(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	p := f.Project()
	var out strings.Builder
	argv := []string{"sh", "-c", `echo "$IW_KEY $(pwd -P) $1 $(cat)"; exit 3`, "sh", "$(date) *"}
	report, err := exec.Run(t.Context(), p, find(t, p, "IW-1"), exec.Request{Argv: argv, Stdin: strings.NewReader("input"), Stdout: &out})
	if err != nil || *report.ExitCode != 3 || !report.Failed() || out.String() != "IW-1 "+dir+" $(date) * input\n" {
		t.Errorf("got %+v, %v, and the output %q", report, err, &out)
	}
}

func TestOnlyAnIssueThatWasNotNamedIsSkipped(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.AddCheckout("PR-1")
	f.AddCheckout("IW-2")
	f.Sh("rm -r ../app-IW-2")
	p := f.Project()
	untrusted := find(t, p, "PR-1")
	untrusted.Record.Untrusted = true
	for _, issue := range []*project.Checkout{untrusted, find(t, p, "IW-2")} {
		report, err := exec.Run(t.Context(), p, issue, exec.Request{Argv: []string{"false"}, Unnamed: true})
		if err != nil || report.Skipped == "" || report.Failed() {
			t.Errorf("%s: got %+v, %v", issue.Key, report, err)
		}
	}
	report, err := exec.Run(t.Context(), p, untrusted, exec.Request{Argv: []string{"true"}})
	if err != nil || report.ExitCode == nil || report.Failed() {
		t.Errorf("by name: got %+v, %v", report, err)
	}
}
