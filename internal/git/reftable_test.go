package git

import (
	"fmt"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

func TestWorktreesReadAlikeInEachRefFormat(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"files", "reftable"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			h := testenv.NewHome(t, "GIT_DEFAULT_REF_FORMAT="+format)
			main := h.Repo("app")
			r := mustFind(t, main)
			if format == "reftable" && !UsesReftable(r.Common) {
				t.Skip("this git has no reftable")
			}
			h.Run(main, "sh", "-ec", `for n in 1 2 3; do echo $n >f; git add f; git commit -qm $n; done
				for w in aborted pick plain revert; do git worktree add -q ../$w; done
				git worktree add -q --detach ../detached
				! git -C ../pick cherry-pick main~1
				! git -C ../revert revert main~1
				! git -C ../aborted revert main~1
				git -C ../aborted revert --abort`)
			var trace strings.Builder
			all, err := r.Worktrees(run.WithTrace(t.Context(), &trace))
			var got []string
			for _, w := range all {
				got = append(got, w.Branch+":"+w.Operation())
			}
			if want := "[aborted: : pick:cherry-pick plain: revert:revert]"; err != nil || fmt.Sprint(got) != want {
				t.Errorf("got %v, %v; want %s", got, err, want)
			}
			if strings.Count(trace.String(), "\n") > 1 {
				t.Errorf("more than one git:\n%s", &trace)
			}
		})
	}
}
