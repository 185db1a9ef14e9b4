package project_test

import (
	"testing"

	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestASecondLookUpSeesWhatHasChanged(t *testing.T) {
	for _, change := range []string{
		"true",
		"git -C ../app-K-1 switch -qc other",
		"git worktree move ../app-K-1 ../moved",
		"mv ../app-K-1 ../moved",
		"rm -r ../app-K-1",
		"git worktree lock ../app-K-1",
		"git worktree remove ../app-K-1",
		"git worktree remove ../app-K-1; git worktree add -q ../elsewhere K-1",
		`mkdir .git/worktrees/app-K-1/iw; echo '{"version":1,"key":"K-2"}' >.git/worktrees/app-K-1/iw/issue.json`,
	} {
		f := projecttest.New(t, "")
		f.AddCheckout("K-1")
		p := f.Project()
		if _, err := p.Find(t.Context(), "K-1"); err != nil {
			t.Fatal(err)
		}
		f.Sh(change)
		got, gotErr := p.Find(t.Context(), "K-1")
		want, wantErr := f.Project().Find(t.Context(), "K-1")
		if (gotErr == nil) != (wantErr == nil) || (gotErr == nil && (got.Key != want.Key || got.Worktree != want.Worktree)) {
			t.Errorf("after %s: got %+v, %v; want %+v, %v", change, got, gotErr, want, wantErr)
		}
	}
}
