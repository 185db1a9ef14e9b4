package apitest

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
)

// World is what a Host knows.
type World struct {
	Issues []Issue
	// LacksBlockers makes a forge one of a version, or with settings, in which no issue blocks another.
	// With IgnoresAssignees the user may not assign issues, which a forge does not report as an error.
	LacksBlockers, IgnoresAssignees bool

	Pulls []*Pull
	// Checks are by commit.
	Checks map[string][]Check
	// Bare, if set, is a repository that pull requests follow and are merged in.
	Bare string
	// Trouble, if set, answers every request.
	Trouble  http.HandlerFunc
	Requests []Request
}

// Request is one that a Host has had.
type Request struct{ Method, URL, Body string }

func (r Request) query() string {
	_, parameters, _ := strings.Cut(r.URL, "?")
	return parameters + gjson.Get(r.Body, "query").String()
}

// Issue is an issue, which is Mine if it is assigned to Me.
type Issue struct {
	Number       int
	Title, Body  string
	Closed, Mine bool
	// ByStranger is set if the Stranger wrote it, and not the Colleague.
	ByStranger bool
	Labels     []string
	// BlockedBy has the numbers of other issues, open or closed.
	BlockedBy []int
	Comments  []Comment
}

func (i Issue) key() string { return Prefix + "-" + strconv.Itoa(i.Number) }

// Comment is a remark on an issue or in a thread.
type Comment struct{ Author, Body string }

func (c Comment) member() bool { return c.Author != Stranger }

// Pull is a pull request.
type Pull struct {
	Number             int
	Title, Body        string
	Branch, Base, Head string
	State              forge.State
	// Fork is set for a branch of the Stranger's fork.
	Fork        bool
	MergedBy    forge.Method
	MergeCommit string
	Reviews     []forge.Review
	Threads     []Thread
}

func (p *Pull) sourceOwner() string { return choose(p.Fork, Stranger, "acme") }

// Thread is the comments on a line.
type Thread struct {
	Path     string
	Line     int
	Resolved bool
	Comments []Comment
}

// Check is a job, whose id is unique in the World.
type Check struct {
	ID      int
	Name    string
	Outcome forge.Outcome
	Log     string
}

func (w *World) issue(number int) (Issue, bool) {
	i := slices.IndexFunc(w.Issues, func(issue Issue) bool { return issue.Number == number })
	if i < 0 {
		return Issue{}, false
	}
	return w.Issues[i], true
}

func (w *World) mine() []Issue {
	return slices.DeleteFunc(slices.Clone(w.Issues), func(issue Issue) bool { return issue.Closed || !issue.Mine })
}

// AddIssue gives an issue the next number.
func (w *World) AddIssue(issue Issue) Issue {
	issue.Number = len(w.Issues) + 1
	w.Issues = append(w.Issues, issue)
	return issue
}

// Pull is the pull request with this number, or nil.
func (w *World) Pull(number int) *Pull {
	if i := slices.IndexFunc(w.Pulls, func(p *Pull) bool { return p.Number == number }); i >= 0 {
		return w.Pulls[i]
	}
	return nil
}

// newest lists the pull requests that match, the newest first.
func (w *World) newest(match func(*Pull) bool) []*Pull {
	pulls := slices.DeleteFunc(slices.Clone(w.Pulls), func(p *Pull) bool { return !match(p) })
	slices.Reverse(pulls)
	return pulls
}

// open adds a pull request. Its head may be OWNER:BRANCH.
func (w *World) open(head, base, title, body string, draft bool) *Pull {
	branch, fork := strings.CutPrefix(head, Stranger+":")
	p := &Pull{Number: len(w.Pulls) + 1, Branch: branch, Fork: fork, Base: base, Title: title, Body: body, State: choose(draft, forge.Draft, forge.Open)}
	p.Head = strings.Repeat("f", 40)
	w.Pulls = append(w.Pulls, p)
	return p
}

func (w *World) outcome(p *Pull) forge.Outcome {
	var checks []forge.Check
	for _, check := range w.Checks[p.Head] {
		checks = append(checks, forge.Check{Outcome: check.Outcome})
	}
	return forge.Overall(checks)
}

func (w *World) log(id int) any {
	for _, checks := range w.Checks {
		if i := slices.IndexFunc(checks, func(check Check) bool { return check.ID == id }); i >= 0 {
			return plain(checks[i].Log)
		}
	}
	return notFound()
}

// merge gives the reply of all three forges, as far as iw reads it. Like them, it
// merges any head if it is given no commit.
func (w *World) merge(p *Pull, commit string, method forge.Method) any {
	if commit != "" && commit != p.Head {
		return failure{http.StatusConflict, "Head branch was modified"}
	}
	p.State = forge.Merged
	p.MergedBy = method
	p.MergeCommit = strings.Repeat("e", len(p.Head))
	if w.Bare != "" {
		args := []string{"commit-tree", "-m", p.Title, "-p", p.Base}
		if method == forge.MergeCommit {
			args = append(args, "-p", p.Head)
		}
		tree := w.git("merge-tree", "--write-tree", p.Base, p.Head)
		p.MergeCommit = w.git(append(args, tree)...)
		w.git("update-ref", "refs/heads/"+p.Base, p.MergeCommit)
	}
	return object{}
}

func (w *World) followGit() {
	for _, p := range w.Pulls {
		if w.Bare != "" && p.State.Live() {
			p.Head = w.git("rev-parse", "refs/heads/"+p.Branch)
		}
	}
}

func (w *World) git(args ...string) string {
	args = append([]string{"-c", "user.name=Forge", "-c", "user.email=forge@example.com"}, args...)
	env := run.With(run.Environ(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null")
	out, _ := run.Cmd{Name: "git", Args: args, Dir: w.Bare, Env: env}.Output(context.Background())
	return strings.TrimSpace(string(out))
}

// onPull answers for the pull request whose number is in the path.
func onPull(answer func(call, *Pull) any) func(call) any {
	return func(c call) any {
		if p := c.Pull(number(c.PathValue("n"))); p != nil {
			return answer(c, p)
		}
		return notFound()
	}
}

// onIssue answers for the issue whose number or key is in the path.
func onIssue(answer func(call, Issue) any) func(call) any {
	return func(c call) any {
		if issue, found := c.issue(number(c.PathValue("n"))); found {
			return answer(c, issue)
		}
		return notFound()
	}
}
