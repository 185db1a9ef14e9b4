package project

import (
	"context"
	"iter"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

const codeNoPrevious fault.Code = "no_previous_issue"

// maxVisits leaves enough to go back to after a row of removals.
const maxVisits = 20

// visits are the checkouts that the user has been in, of any repository.
type visits struct {
	// Dirs starts with the latest.
	Dirs []string `json:"dirs"`
}

func visitsFile() (store.File[visits], error) {
	dir, err := store.StateDir()
	return store.File[visits]{Path: filepath.Join(dir, "visits.json"), Version: 1}, err
}

func (v *visits) add(dir string) {
	earlier := slices.DeleteFunc(v.Dirs, func(other string) bool { return other == dir })
	v.Dirs = append([]string{dir}, earlier[:min(len(earlier), maxVisits-1)]...)
}

// RecordVisit notes that the user goes to c. It also notes the workspace that they leave, since they may
// have reached that without iw. Errors are ignored.
func RecordVisit(ctx context.Context, p *Project, c *Checkout) {
	file, err := visitsFile()
	if err != nil {
		return
	}
	from := currentCheckout(ctx, p)
	_ = file.Update(ctx, func(v *visits) error {
		if from != nil {
			v.add(from.Dir)
		}
		v.add(c.Dir)
		return nil
	})
}

// Visited gives the checkouts that the user has been in and that are still there,
// the latest first. Their workspaces may be closed.
func Visited(ctx context.Context, connect Connect) iter.Seq2[*Project, *Checkout] {
	return func(yield func(*Project, *Checkout) bool) {
		for _, dir := range visitedDirs() {
			p, err := Load(ctx, dir, connect)
			if err != nil || p.Repo.Here != dir {
				continue
			}
			if c, err := p.FindPresent(ctx, dir); err == nil && !yield(p, c) {
				return
			}
		}
	}
}

func visitedDirs() []string {
	file, err := visitsFile()
	if err != nil {
		return nil
	}
	stored, _, _ := file.Read()
	return stored.Dirs
}

// Previous is the checkout for 'iw open -': the one visited last, apart from the one whose workspace iw
// runs in. Where iw runs in no checkout's workspace, as in a popup, it is the visit before the last, if
// there is one.
func Previous(ctx context.Context, connect Connect) (Match, error) {
	dirs := visitedDirs()
	var latest Match
	for p, c := range Visited(ctx, connect) {
		switch current := currentCheckout(ctx, p); {
		case current == nil && slices.Index(dirs, c.Dir) == 0:
			latest = Match{p, c}
		case current == nil || c.Dir != current.Dir:
			return Match{p, c}, nil
		}
	}
	if latest.Checkout == nil {
		return latest, fault.New(codeNoPrevious, "There is no previous issue to return to").
			WithHint("Choose one with 'iw open KEY' or 'iw open --pick'")
	}
	return latest, nil
}

// currentCheckout is the one whose workspace iw runs in, or nil. It is looked for
// in p, and then in the repositories that the workspace's panes are in.
func currentCheckout(ctx context.Context, p *Project) *Checkout {
	backend := p.servers.caller
	if !backend.Describe().Inside {
		return nil
	}
	workspace, _, err := backend.Current(ctx)
	if err != nil {
		return nil
	}
	if c := ownerOf(ctx, p, workspace); c != nil {
		return c
	}
	for _, pane := range workspace.Panes {
		other, err := Load(ctx, pane.Dir, p.Connect())
		if err != nil {
			continue
		}
		if c := ownerOf(ctx, other, workspace); c != nil {
			return c
		}
	}
	return nil
}

// ownerOf is the checkout that a workspace of the caller's backend belongs to, or nil.
func ownerOf(ctx context.Context, p *Project, workspace port.Workspace) *Checkout {
	all, _ := CheckoutsWithMain(ctx, p)
	for _, c := range all {
		if _, err := port.Resolve([]port.Workspace{workspace}, p.refIn(p.servers.caller, c)); err == nil {
			return c
		}
	}
	return nil
}
