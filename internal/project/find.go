package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

// Checkouts lists the linked worktrees, whoever made them. As a rule it runs no subprocess.
func (p *Project) Checkouts(ctx context.Context) ([]*Checkout, error) {
	worktrees, err := p.Repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	return checkoutsOf(ctx, p, worktrees, nil), nil
}

// checkoutsOf reads the worktrees' records, and gives keys to them and to the checkouts that are known.
func checkoutsOf(ctx context.Context, p *Project, worktrees []git.Worktree, known []*Checkout) []*Checkout {
	seeker := p.Repo.Seeker()
	all := make([]*Checkout, len(worktrees))
	for n, w := range worktrees {
		c := &Checkout{Worktree: w, IsMain: w.Dir == p.Repo.Main}
		c.Record, _, c.RecordErr = recordFile(w).Read()
		if w.Missing {
			seek(ctx, p, seeker, c)
		}
		all[n] = c
	}
	all = append(all, known...)
	slices.SortFunc(all, func(a, b *Checkout) int { return cmp.Compare(a.Admin, b.Admin) })
	AssignKeys(p.Name(), all)
	for _, c := range all {
		c.Ref = p.Ref(c.Key, c.Dir)
	}
	p.listed.keep(all)
	return all
}

// CheckoutsWithMain is Checkouts, after the main checkout if that is not among them.
func CheckoutsWithMain(ctx context.Context, p *Project) ([]*Checkout, error) {
	all, err := p.Checkouts(ctx)
	if main := p.mainCheckout(ctx); main != nil && first(all, func(c *Checkout) bool { return c.IsMain }) == nil {
		all = slices.Insert(all, 0, main)
	}
	return all, err
}

// Find looks a checkout up by key, in any form that a key may take, by the exact
// name of its branch or folder, or by its path. The empty name is the current worktree.
func (p *Project) Find(ctx context.Context, name string) (*Checkout, error) {
	c, err := findOwn(ctx, p, name)
	if c != nil || err != nil {
		return c, err
	}
	return nil, nameOtherRepositories(ctx, p, name, noSuchName(ctx, p, name))
}

// findOwn gives nil for a name that no checkout has.
func findOwn(ctx context.Context, p *Project, name string) (*Checkout, error) {
	if pull, isURL := key.ParsePullURL(name); isURL {
		return withPull(ctx, p, pull)
	}
	if name == "" {
		all, err := p.Checkouts(ctx)
		return first(all, func(c *Checkout) bool { return c.Dir == p.Repo.Here && !c.Missing }), err
	}
	parsed := KeyMeant(ctx, p, name)
	lookUp := func(among []*Checkout) *Checkout {
		placed := cmp.Or(withBranchOrFolder(among, name), atPath(among, p.Dir, name))
		if placed != nil && placed.Branch != name && placed.hadKey(name) { // a rename has left the folder with the old key for its name
			placed = nil
		}
		return cmp.Or(withKey(among, name), placed, withKey(among, parsed), withNameInAnyCase(among, name))
	}
	if found := recall(ctx, p, lookUp); found != nil {
		return found, nil
	}
	all, err := p.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	if found := lookUp(all); found != nil {
		return found, nil
	}
	if main := p.mainCheckout(ctx); main != nil && lookUp([]*Checkout{main}) != nil {
		return main, nil
	}
	if parsed == "" {
		return nil, nil
	}
	switch named := OnBranchOf(all, parsed); len(named) {
	case 0:
		return nil, nil
	case 1:
		return named[0], nil
	default:
		return nil, fault.New(codeAmbiguousKey, "Several worktrees are on a branch of %s", parsed).
			WithHint("Name one by its own key: %s", ui.FirstFew(keysOf(named)))
	}
}

// KeyMeant is the key that name stands for when an issue is looked up, or empty. A name
// that goes on after a key, such as WEB-8-ui, stands for none: the worktree WEB-8 may be
// that of WEB-8-api.
func KeyMeant(ctx context.Context, p *Project, name string) string {
	parsed, err := ReadKey(ctx, p, name)
	if err != nil || GoesOnAfter(parsed, name) {
		return ""
	}
	return parsed
}

// GoesOnAfter reports whether name is the key that was read from it, followed by more.
func GoesOnAfter(parsed, name string) bool {
	name = strings.TrimSpace(name)
	return key.Leading(name) != "" && !strings.EqualFold(name, parsed)
}

// noSuchName is the error for a name that findOwn has not found.
func noSuchName(ctx context.Context, p *Project, name string) error {
	if name == "" {
		return fault.New(CodeMissingKey, "Missing issue ID: this folder is not an issue's worktree").
			WithHint("Give a key; 'iw list' shows them")
	}
	if pull, isURL := key.ParsePullURL(name); isURL {
		return noSuchPull(ctx, p, pull)
	}
	if renamed := RenamedFrom(ctx, p, name); renamed != nil {
		return fault.New(CodeNotFound, "Worktree not found: %s has been renamed to %s", name, renamed.Key).WithHint("Use the key %s", renamed.Key)
	}
	if attempts := attemptsAt(ctx, p, name); len(attempts) > 0 {
		issueKey := attempts[0].IssueKey()
		return fault.New(CodeNotFound, "Worktree not found: %s has only the attempts %s", issueKey, ui.FirstFew(keysOf(attempts))).
			WithHint("Name one by its own key; 'iw status %s' compares them", issueKey)
	}
	parsed, err := ReadKey(ctx, p, name)
	switch {
	case err == nil && GoesOnAfter(parsed, name):
		return noSuchBranch(ctx, p, name, parsed)
	case err == nil:
		return p.NotFound(parsed)
	case fault.Is(err, codeForeignIssue):
		return err
	}
	if forgotten := p.CheckNotForgotten(p.DirFor(key.Slug(name))); forgotten != nil {
		return forgotten
	}
	return fault.New(fault.From(err).Code, "%w, and no worktree has that branch or folder", err).
		WithHint("'iw list' shows the worktrees")
}

// IsUnknownName reports whether Find has failed because no worktree has the name, be that a tracker's key or not.
func IsUnknownName(err error) bool {
	return fault.Is(err, CodeNotFound) || fault.Is(err, key.CodeInvalid)
}

// noSuchBranch names the worktree that has the issue's key, in case the user meant that.
func noSuchBranch(ctx context.Context, p *Project, name, issueKey string) error {
	if err := cmp.Or(p.CheckNotForgotten(p.DirFor(name)), p.CheckNotForgotten(p.DirFor(issueKey))); err != nil {
		return err
	}
	notFound := fault.New(CodeNotFound, "Worktree not found: none is on branch '%s'", name)
	all, _ := p.Checkouts(ctx) // findOwn has reported a failure
	if sibling := withKey(all, issueKey); sibling != nil {
		return notFound.WithHint("%s is on branch '%s'. Name that one by its key, or use 'iw start %s' to create a new worktree", sibling.Key, sibling.Branch, run.Quote(name))
	}
	return notFound.WithHint("Use 'iw start %s' to create a new worktree", run.Quote(name))
}

func first(all []*Checkout, match func(*Checkout) bool) *Checkout {
	if n := slices.IndexFunc(all, match); n >= 0 {
		return all[n]
	}
	return nil
}

func withKey(all []*Checkout, key string) *Checkout {
	return first(all, func(c *Checkout) bool { return c.Key == key })
}

func withBranchOrFolder(all []*Checkout, name string) *Checkout {
	return first(all, func(c *Checkout) bool { return c.Branch == name || filepath.Base(c.Dir) == name })
}

// withNameInAnyCase is the one checkout that has name as its key or its branch, apart from case.
func withNameInAnyCase(all []*Checkout, name string) *Checkout {
	named := slices.DeleteFunc(slices.Clone(all), func(c *Checkout) bool {
		return !strings.EqualFold(c.Key, name) && !strings.EqualFold(c.Branch, name)
	})
	if len(named) != 1 || key.Leading(name) == "" {
		return nil
	}
	return named[0]
}

// atPath is the checkout whose folder path names, as seen from dir. Of the folders
// inside a checkout only "." names it, so that a slip such as "rm ./src" removes nothing.
func atPath(all []*Checkout, dir, path string) *Checkout {
	folder := paths.Real(paths.From(dir, path))
	if filepath.Clean(path) == "." {
		folder = git.TopOf(folder)
	}
	exists := paths.Exists(folder)
	return first(all, func(c *Checkout) bool { return c.Dir == folder || (exists && paths.Same(c.Dir, folder)) })
}

// OnBranchOf are those of all that are on a branch of the issue, such as
// ann/eng-5-login. It leaves out attempts, and those that were started under a key of
// their own: another issue's, or one such as ENG-5-ui for the issue's second branch.
func OnBranchOf(all []*Checkout, issue string) []*Checkout {
	var found []*Checkout
	for _, c := range all {
		hasOwnKey := wholeKey(c.Key) != "" || key.Leading(c.Record.Key) == issue
		if key.NamedAfter(c.Branch, issue) && !hasOwnKey && c.Record.AttemptAt == "" {
			found = append(found, c)
		}
	}
	return found
}

func keysOf(all []*Checkout) []string {
	keys := make([]string, len(all))
	for n, c := range all {
		keys[n] = c.Key
	}
	return keys
}

// ExactName is a name by which Find gives c and no other. The main checkout's key
// follows its branch, so a worktree may have the same.
func (c *Checkout) ExactName() string {
	if c.IsMain {
		return c.Dir
	}
	return c.Key
}

// FindPresent is Find for a caller that needs the worktree's folder.
func (p *Project) FindPresent(ctx context.Context, name string) (*Checkout, error) {
	c, err := p.Find(ctx, name)
	if err == nil && c.Missing {
		return nil, Absence(p, c)
	}
	return c, err
}

// NotFound is the error for a key that has no worktree.
func (p *Project) NotFound(key string) error {
	if err := p.CheckNotForgotten(p.DirFor(key)); err != nil {
		return err
	}
	hint := "Use 'iw start " + key + "' to create a new worktree"
	removed, _ := trash.Of(p.Repo).List() // iw trash tells of an entry that cannot be read
	if slices.ContainsFunc(removed, func(e trash.Entry) bool { return e.Key == key && e.State == trash.Kept }) {
		hint += ", or 'iw undo " + key + "' to bring the removed one back from the trash"
	}
	return fault.New(CodeNotFound, "Worktree not found: %s", filepath.Base(p.DirFor(key))).WithHint("%s", hint)
}

// mainCheckout is nil in a bare layout without one. Its workspace has the project's own name.
func (p *Project) mainCheckout(ctx context.Context) *Checkout {
	w, ok := p.Repo.MainWorktree(ctx)
	if !ok {
		return nil
	}
	c := &Checkout{Key: key.ForBranch(cmp.Or(w.Branch, p.Name())), Worktree: w, IsMain: true}
	c.Ref = p.Ref(c.Key, w.Dir)
	c.Ref = p.refIn(p.Backend, c)
	c.Record, _, c.RecordErr = recordFile(w).Read()
	return c
}

// HolderOf is the worktree, the main one or one of linked, that has branch checked out.
func (p *Project) HolderOf(ctx context.Context, linked []*Checkout, branch string) (git.Worktree, bool) {
	for _, c := range linked {
		if c.Branch == branch {
			return c.Worktree, true
		}
	}
	main, ok := p.Repo.MainWorktree(ctx)
	return main, ok && main.Branch == branch
}
