package merge

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestMergeDecisions(t *testing.T) {
	type outcome struct {
		code            fault.Code
		landed, removed bool
	}
	for name, c := range map[string]struct {
		config, script string
		keep           bool
		answers        []string
		want           outcome
	}{
		"plain":                  {want: outcome{landed: true, removed: true}},
		"kept":                   {keep: true, want: outcome{landed: true}},
		"conflict":               {script: "echo other >a; git add a; git commit -qm other", want: outcome{code: codeMergeConflict}},
		"dirty, yes":             {script: "touch ../app-IW-1/notes", answers: []string{"y"}, want: outcome{landed: true}},
		"dirty, no":              {script: "touch ../app-IW-1/notes", answers: []string{"n"}},
		"dirty, no answer":       {script: "touch ../app-IW-1/notes", want: outcome{code: project.CodeWorkAtRisk}},
		"untrusted cleanup hook": {config: `hooks.cleanup = "true"`, want: outcome{code: "untrusted"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := projecttest.New(t, c.config)
			dir := f.AddCheckout("IW-1")
			f.Commit(dir, "a", "ours")
			f.Sh(c.script)
			f.User.Answers = c.answers
			_, err := Merge(t.Context(), f.Project(), f.Caller(), "IW-1", MergeOptions{Method: project.BySquash, Keep: c.keep})
			got := outcome{landed: f.Sh("cat a 2>&1 || true") == "ours", removed: !paths.Exists(dir)}
			if err != nil {
				got.code = fault.From(err).Code
			}
			if got != c.want {
				t.Errorf("got %+v, want %+v (%v)", got, c.want, err)
			}
		})
	}
}

func TestPruneLooksAgainAfterItsQuestion(t *testing.T) {
	f := projecttest.New(t, "")
	for _, key := range []string{"IW-1", "IW-2", "IW-3"} {
		f.Commit(f.AddCheckout(key), key, "work")
		f.Sh("git merge -q --no-edit " + key)
	}
	f.User.Answers = []string{"y"}
	f.User.OnAsk = func() {
		f.Commit(f.Main+"-IW-1", "more", "work")
		f.Sh("touch ../app-IW-2/notes")
	}
	reports, err := Prune(t.Context(), f.Project(), f.Caller(), Options{})
	var got []string
	for _, report := range reports {
		reason, _, _ := strings.Cut(report.Skipped, ":")
		got = append(got, reason)
	}
	if err != nil || strings.Join(got, ",") != "changed,dirty," || strings.Join(f.Backend.Names(), ",") != "app-IW-1,app-IW-2" {
		t.Errorf("skipped %q, with %q open, %v", got, f.Backend.Names(), err)
	}
}
