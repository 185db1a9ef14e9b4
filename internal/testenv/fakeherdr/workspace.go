package fakeherdr

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

type workspace struct {
	ID, Label string
	Worktree  *checkout
	Panes     []*pane
	Made      int
	tokens    map[string]string
}

type checkout struct {
	Path   string `json:"checkout_path"`
	Repo   string `json:"repo_key"`
	Linked bool   `json:"is_linked_worktree"`
}

// number counts as herdr's ids do.
func number(n int) string {
	const digits = "123456789ABCDEFGHJKMNPQRSTVWXYZ0"
	if n == 0 {
		return ""
	}
	return number((n-1)/len(digits)) + string(digits[(n-1)%len(digits)])
}

// workspace takes a bare number for a position.
func (s *server) workspace(id string) *workspace {
	for i, w := range s.Workspaces {
		if w.ID == id || strconv.Itoa(i+1) == id {
			return w
		}
	}
	panic(problem{"workspace_not_found", "workspace " + id + " not found"})
}

func (s *server) pane(id string) (*workspace, *pane) {
	for _, w := range s.Workspaces {
		for _, p := range w.Panes {
			if p.ID == id || slices.Contains(p.oldIDs, id) {
				return w, p
			}
		}
	}
	panic(problem{"pane_not_found", "pane " + id + " not found"})
}

func (s *server) describe(w *workspace) object {
	info := object{"workspace_id": w.ID, "label": w.Label, "focused": w.ID == s.Focused, "tokens": w.tokens}
	if w.Worktree != nil {
		info["worktree"] = w.Worktree
	}
	return info
}

func (s *server) opened(w *workspace) object {
	return object{"workspace": s.describe(w), "root_pane": w.Panes[0].describe(w)}
}

func (s *server) addWorkspace(label string) *workspace {
	s.Made++
	w := &workspace{ID: "w" + number(s.Made), Label: label}
	s.Workspaces = append(s.Workspaces, w)
	if len(s.Workspaces) == 1 {
		s.Focused = w.ID // despite --no-focus
	}
	s.emit("workspace.created", "")
	return w
}

func (s *server) create(dir, label string) *workspace {
	w := s.addWorkspace(label)
	s.addPane(w, dir)
	return w
}

func (s *server) addPane(w *workspace, dir string) *pane {
	if !paths.IsDir(dir) {
		dir = os.Getenv("HOME")
	}
	p := &pane{Dir: dir}
	w.adopt(p)
	p.start(w)
	s.emit("pane.created", p.ID)
	return p
}

func (w *workspace) adopt(p *pane) {
	w.Made++
	p.ID = w.ID + ":p" + number(w.Made)
	w.Panes = append(w.Panes, p)
}

func (s *server) removePane(w *workspace, p *pane) {
	w.Panes = slices.DeleteFunc(w.Panes, func(other *pane) bool { return other == p })
	if len(w.Panes) == 0 {
		s.close(w)
	}
	s.emit("pane.closed", p.ID)
}

func (s *server) focus(w *workspace) {
	s.Focused = w.ID
	for _, p := range w.Panes {
		p.unseen = false
	}
}

// close takes a parent's whole group along.
func (s *server) close(target *workspace) {
	s.Workspaces = slices.DeleteFunc(s.Workspaces, func(w *workspace) bool {
		parent := target.Worktree
		if w != target && (parent == nil || parent.Linked || w.Worktree == nil || w.Worktree.Repo != parent.Repo) {
			return false
		}
		for _, p := range w.Panes {
			p.end()
		}
		if s.Focused == w.ID {
			s.Focused = ""
		}
		return true
	})
	if s.Focused == "" && len(s.Workspaces) > 0 {
		s.Focused = s.Workspaces[0].ID
	}
	s.emit("workspace.closed", "")
}

func (w *workspace) setTokens(patch gjson.Result) {
	if w.tokens == nil {
		w.tokens = map[string]string{}
	}
	for name, value := range patch.Map() {
		runes := []rune(strings.TrimSpace(value.String()))
		w.tokens[name] = string(runes[:min(len(runes), 80)])
		if value.Type == gjson.Null {
			delete(w.tokens, name)
		}
	}
}

// checkoutOf is nil outside a repository.
func checkoutOf(dir string) *checkout {
	for ; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if admin := git.AdminOf(dir); admin != "" {
			common := git.CommonDirOf(dir)
			return &checkout{Path: dir, Repo: common, Linked: admin != common}
		}
	}
	return nil
}

// holderOf is the workspace that `worktree open` would adopt: one that is tied
// to the folder, or whose first shell is in it, or began in it.
func (s *server) holderOf(dir string) *workspace {
	for _, w := range s.Workspaces {
		for _, c := range []*checkout{w.Worktree, checkoutOf(w.Panes[0].cwd()), checkoutOf(w.Panes[0].Dir)} {
			if c != nil && c.Path == dir {
				return w
			}
		}
	}
	return nil
}

func (s *server) listWorktrees(dir string) object {
	fields, err := git.Fields(context.Background(), dir, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		refuse("not_git_worktree", err.Error())
	}
	var worktrees []object
	for _, field := range fields {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			entry := object{"path": path, "is_linked_worktree": len(worktrees) > 0}
			if w := s.holderOf(path); w != nil {
				entry["open_workspace_id"] = w.ID
			}
			worktrees = append(worktrees, entry)
		}
	}
	return object{"worktrees": worktrees}
}

func (s *server) openWorktree(parent *workspace, dir, label string) object {
	source := parent.Worktree
	target := checkoutOf(dir)
	if source == nil {
		source = checkoutOf(parent.Panes[0].cwd())
	}
	switch {
	case source == nil:
		refuse("not_git_worktree", "Herdr worktree actions require a workspace inside a Git work tree")
	case source.Linked:
		refuse("linked_worktree_source", "New and open worktree actions start from the repo parent workspace.")
	case target == nil || target.Repo != source.Repo:
		refuse("worktree_not_found", "worktree path not found")
	}
	w := s.holderOf(dir)
	adopted := w != nil
	if !adopted {
		w = s.create(dir, label)
	}
	parent.Worktree = source
	w.Worktree = target
	w.Label = label
	reply := s.opened(w)
	reply["already_open"] = adopted
	return reply
}
