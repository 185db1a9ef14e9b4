package port

import (
	"errors"
	"slices"
	"testing"
)

func TestResolve(t *testing.T) {
	ref := Ref{Name: "shop-A-1", Dir: "/src/shop-A-1", Repo: "/src/shop/.git"}
	other := Ref{Name: ref.Name, Dir: "/fork/shop-A-1", Repo: "/fork/shop/.git"}
	tag := ref.Tag()
	repo := ref.RepoTag()
	in := func(dir string) []Pane { return []Pane{{Dir: dir}} }
	type W = Workspace
	tests := []struct {
		name string
		all  []W
		// want is the index of the workspace, unless there is an error.
		want int
		err  error
	}{
		{name: "none", err: ErrNotFound},
		{name: "exact name", all: []W{{Name: "shop-A-12"}, {Name: ref.Name}}, want: 1},
		{name: "a prefix or another case", all: []W{{Name: "shop-A-12"}, {Name: "shop-a-1"}}, err: ErrNotFound},
		{name: "suffixed name", all: []W{{Name: ref.AltName()}}},
		{name: "another clone's suffix", all: []W{{Name: other.AltName()}}, err: ErrNotFound},
		{name: "bound beats named", all: []W{{Name: ref.Name}, {Name: "mine", Bound: tag, Repo: repo}}, want: 1},
		{name: "bound, renamed and gone", all: []W{{Name: "mine", Bound: tag, Repo: repo, Gone: true}}},
		{name: "of two bound, the named", all: []W{{Name: "mine", Bound: tag}, {Name: ref.Name, Bound: tag}}, want: 1},
		{name: "merely in the folder", all: []W{{Name: "notes", Panes: in(ref.Dir)}}, err: ErrNotFound},
		{name: "another worktree's", all: []W{{Name: ref.Name, Bound: other.Tag(), Repo: repo}}, err: ErrNotFound},
		{name: "moved worktree", all: []W{{Name: ref.Name, Bound: other.Tag(), Repo: repo, Gone: true}}},
		{name: "gone, of another name", all: []W{{Name: "shop-A-2", Bound: other.Tag(), Repo: repo, Gone: true}}, err: ErrNotFound},
		{name: "gone, of another clone", all: []W{{Name: ref.Name, Bound: other.Tag(), Repo: other.RepoTag(), Gone: true}}, err: ErrNotFound},
		{name: "only in another clone", all: []W{{Name: ref.Name, Visits: []string{other.RepoTag()}}}, err: ErrNotFound},
		{name: "in both clones", all: []W{{Name: ref.Name, Visits: []string{other.RepoTag(), repo}}}},
		{name: "in a submodule", all: []W{{Name: ref.Name, Visits: []string{"sub"}, Panes: in(ref.Dir + "/sub")}}},
		{name: "namesakes, one in the folder", all: []W{{Name: ref.Name, Panes: in(ref.Dir + "2")}, {Name: ref.Name, Panes: in(ref.Dir + "/web")}}, want: 1},
		{name: "namesakes, both in the folder", all: []W{{Name: ref.Name, Panes: in(ref.Dir)}, {Name: ref.Name, Panes: in(ref.Dir)}}, err: ErrAmbiguous},
		{name: "namesakes without panes", all: []W{{Name: ref.Name}, {Name: ref.Name}}, err: ErrAmbiguous},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for i := range test.all {
				test.all[i].ID = string(rune('a' + i))
			}
			reversed := slices.Clone(test.all)
			slices.Reverse(reversed)
			for _, all := range [][]W{test.all, reversed} {
				got, err := Resolve(all, ref)
				if !errors.Is(err, test.err) || (err == nil && got.ID != test.all[test.want].ID) {
					t.Errorf("got %+v, %v; want number %d or %v", got, err, test.want, test.err)
				}
			}
		})
	}
}

// Tags stay in running servers, and suffixes in names, across upgrades of iw.
func TestTagsNeverChange(t *testing.T) {
	ref := Ref{Name: "shop-A-1", Dir: "/src/shop-A-1", Repo: "/src/shop/.git"}
	got := ref.Tag() + " " + ref.RepoTag() + " " + ref.AltName()
	want := "1lrxl576tciq9 3njninowyruso shop-A-1-yruso"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
