package trash

import (
	"crypto/rand"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// Entry is one removed worktree. The tagged fields are entry.json.
type Entry struct {
	ID        string    `json:"-"`
	Key       string    `json:"key"`
	RemovedAt time.Time `json:"removed_at"`
	// Repo is where the common git folder was, and Dir where the worktree was.
	Repo string `json:"repo"`
	Dir  string `json:"dir"`
	// Admin is the name of the admin folder, and Mode that of Dir.
	Admin string      `json:"admin"`
	Mode  fs.FileMode `json:"mode"`
	// Missing is whether the folder was gone already, so that only the admin
	// folder is here.
	Missing bool `json:"missing,omitempty"`

	// Head is the commit of HEAD, and Tip that of Branch. Each is empty on a branch without commits.
	Head         string    `json:"head"`
	Detached     bool      `json:"detached,omitempty"`
	Branch       string    `json:"branch"`
	Tip          string    `json:"tip"`
	BranchConfig []setting `json:"branch_config,omitempty"`

	Work []Item `json:"work"`
	// Discarded are the rebuildable folders that were deleted.
	Discarded []string `json:"discarded,omitempty"`
	// Policy is nil in an entry that an earlier iw wrote, until a sweep fills it in.
	Policy *Policy `json:"policy,omitempty"`

	// Workspaces, Ports and Stacks are kept for the caller.
	Workspaces []Workspace    `json:"workspaces,omitempty"`
	Ports      map[string]int `json:"ports,omitempty"`
	// Workspace is only read: an entry from before Workspaces has just this name.
	Workspace string `json:"workspace,omitempty"`
	// Stacks are the docker compose projects that were stopped, to be taken down when the entry goes.
	Stacks []string `json:"stacks,omitempty"`

	// State comes from the journal.
	State   State `json:"-"`
	journal journal
	home    string
}

// Workspace is a workspace that a worktree had when it was removed.
type Workspace struct {
	Backend string `json:"backend"`
	Server  string `json:"server,omitempty"`
	Name    string `json:"name"`
}

// AllWorkspaces is Workspaces or, for an entry that stored only one workspace's name, that workspace.
func (e Entry) AllWorkspaces() []Workspace {
	if len(e.Workspaces) == 0 && e.Workspace != "" {
		return []Workspace{{Name: e.Workspace}}
	}
	return e.Workspaces
}

// State is what is being done to an entry.
type State string

// An entry with no journal is Kept.
const (
	Kept      State = "kept"
	Removing  State = "removing"
	Restoring State = "restoring"
	Deleting  State = "deleting"
)

// journal is journal.json, which says what a run has started to do to the entry.
type journal struct {
	State        State `json:"state"`
	DeleteBranch bool  `json:"delete_branch,omitempty"`
	// Added is when git added the worktree, for Removing. It is zero if that is not known.
	Added time.Time `json:"added,omitzero"`
	// Target is set for Restoring.
	Target target `json:"target,omitzero"`
}

// DeletesBranch reports whether an unfinished removal was to delete the branch too.
func (e Entry) DeletesBranch() bool { return e.journal.DeleteBranch && e.Branch != "" }

// Files is where the worktree's folder lies while it is in the trash.
func (e Entry) Files() string { return filepath.Join(e.home, "files") }

func (e Entry) adminDir() string { return filepath.Join(e.home, "admin") }

// dotGit is where the worktree's own .git file is kept while it is in the trash.
func (e Entry) dotGit() string { return filepath.Join(e.home, "dotgit") }

func (t *Trash) entryFile(id string) store.File[Entry] {
	return store.File[Entry]{Path: filepath.Join(t.dir, id, "entry.json"), Version: 2}
}

func (t *Trash) journalFile(id string) store.File[journal] {
	return store.File[journal]{Path: filepath.Join(t.dir, id, "journal.json"), Version: 1}
}

func (t *Trash) journaled(id string) bool { return paths.Exists(t.journalFile(id).Path) }

func (t *Trash) load(id string) (Entry, bool, error) {
	e, found, err := t.entryFile(id).Read()
	if !found {
		return Entry{}, false, err
	}
	e.journal, found, err = t.journalFile(id).Read()
	if err != nil {
		return Entry{}, false, err
	}
	e.State = Kept
	if found {
		e.State = e.journal.State
	}
	e.ID = id
	e.home = filepath.Join(t.dir, id)
	recode(unescape, e.names()...)
	recode(unescape, e.journal.names()...)
	if !filepath.IsAbs(e.Dir) || !filepath.IsLocal(e.Admin) || e.RemovedAt.IsZero() {
		return Entry{}, false, fault.New(store.CodeDamaged, "%s does not say what was removed", t.entryFile(id).Path).
			WithHint("The worktree's files are in %s", e.Files())
	}
	if rel, err := filepath.Rel(e.Repo, e.Dir); err == nil && e.followsRepo(t.repo.Common) {
		e.Dir = filepath.Join(t.repo.Common, rel)
		e.Repo = t.repo.Common
	}
	return e, true, nil
}

// followsRepo reports whether the worktree's stored path should move along with the repository, whose git
// folder is now at common. It should if a folder that held both was moved or copied.
func (e Entry) followsRepo(common string) bool {
	if e.Repo == common {
		return false
	}
	copied := paths.Exists(e.Repo) && !paths.Same(e.Repo, common)
	aboveMain := filepath.Dir(filepath.Dir(e.Repo))
	return !paths.Exists(filepath.Dir(e.Dir)) || (copied && paths.Within(aboveMain, e.Dir))
}

func (e *Entry) names() []*string { return []*string{&e.Repo, &e.Dir, &e.Admin, &e.Branch} }

func (j *journal) names() []*string {
	return []*string{&j.Target.Dir, &j.Target.Admin, &j.Target.Branch}
}

func recode(change func(string) string, names ...*string) {
	for _, name := range names {
		*name = change(*name)
	}
}

// escape quotes a name that is not valid UTF-8, since JSON would replace its bytes.
func escape(name string) string {
	if utf8.ValidString(name) && !strings.HasPrefix(name, `"`) {
		return name
	}
	return strconv.Quote(name)
}

func unescape(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// An id starts with the time of the removal, so that expired entries can be found without reading each
// one.
const idTime = "20060102-150405"

func newID(now time.Time) string {
	return now.UTC().Format(idTime) + "-" + strings.ToLower(rand.Text()[:6])
}

func timeOf(id string) (time.Time, bool) {
	at, err := time.Parse(idTime, id[:min(len(id), len(idTime))])
	return at, err == nil
}
