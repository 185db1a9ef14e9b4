package apitest

import (
	"cmp"
	"context"
	"hash/crc32"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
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
	Rules  Rules
	// NewOwner, if set, is who the repository has been transferred to. Writes to its old name then fail.
	NewOwner string
	// FewPermissions makes the Token one that may not read GitHub's check runs, or list all of Gitea's jobs.
	FewPermissions bool
	// Bare, if set, is a repository that pull requests follow and are merged in.
	Bare string
	// LosesReplies has every write take effect, and then fail as behind a broken gateway.
	LosesReplies bool
	// BeforeRequest, if set, plays the part of CI and of reviewers. It may change the world.
	BeforeRequest func()
	// Trouble, if set, answers every request.
	Trouble  http.HandlerFunc
	Requests []Request
}

// Rules are those of every branch. As a forge does for an admin, a mock reports them and does not enforce them.
type Rules struct {
	Required  []string
	Approvals int
	// SquashOnly forbids the other methods, and Queue is a merge queue or train.
	SquashOnly, Queue bool
}

func (w *World) owner() string { return cmp.Or(w.NewOwner, "acme") }

// presentName is what a repository is called now.
func (w *World) presentName(owner string) string {
	return choose(owner == Stranger, Stranger, w.owner()) + "/shop"
}

func (w *World) sourceOf(p *Pull) string { return w.presentName(choose(p.Fork, Stranger, "acme")) }

func (w *World) lacksApproval(p *Pull) bool {
	approvals := slices.DeleteFunc(slices.Clone(p.Reviews), func(r forge.Review) bool { return r.Decision != forge.Approved })
	return len(approvals) < w.Rules.Approvals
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
type Comment struct {
	Author, Body string
	At           time.Time
	// Bot is the forge's mark for an account that is no person's.
	Bot bool
}

func (c Comment) member() bool { return c.Author != Stranger && !c.Bot }

func (c Comment) id() int { return int(crc32.ChecksumIEEE([]byte(c.Author + c.Body))) }

// Pull is a pull request.
type Pull struct {
	Number             int
	Title, Body        string
	Branch, Base, Head string
	State              forge.State
	// Fork is set for a branch of the Stranger's fork.
	Fork         bool
	MergedBy     forge.Method
	MergeCommit  string
	Reviews      []forge.Review
	Threads      []Thread
	Conversation []Comment
	// Earlier are its commits before Head.
	Earlier []string
	// Reviewers have been asked for a review.
	Reviewers []string
	// Blocked is by a rule that has no field here.
	Conflicts, Blocked, Queued bool
	// Behind is for a base that takes only branches that are up to date.
	Behind bool
	// InStack puts it in GitHub's own stack, above the pull requests of lower numbers.
	InStack bool
}

func (p *Pull) commits(field string) []object {
	return each(append(slices.Clone(p.Earlier), p.Head), func(id string) object { return object{field: id} })
}

// edit takes the fields that a request has, given the forge's names for the base and the body.
func (p *Pull) edit(c call, base, body string) {
	p.Base = cmp.Or(c.text(base), p.Base)
	p.Title = cmp.Or(c.text("title"), p.Title)
	p.Body = cmp.Or(c.text(body), p.Body)
}

func (p *Pull) addReviewers(names gjson.Result) object {
	p.Reviewers = append(p.Reviewers, apiclient.Map(names.Array(), gjson.Result.String)...)
	return object{}
}

// Thread is the comments on a line.
type Thread struct {
	Path               string
	Line               int
	Resolved, Outdated bool
	Comments           []Comment
}

// Check is a job, whose id is unique in the World.
type Check struct {
	ID      int
	Name    string
	Outcome forge.Outcome
	Log     string
	// Held makes a pending job wait for a person.
	Held bool
	// External makes it, on Gitea, the status of another service.
	External bool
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
			p.Earlier = strings.Fields(w.git("rev-list", p.Head+"~", "^refs/heads/"+p.Base))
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

// atPresentName answers a write only if its path has the repository's present owner.
func atPresentName(answer func(call) any) func(call) any {
	return func(c call) any {
		if c.PathValue("owner") != c.owner() {
			return failure{http.StatusMovedPermanently, "Moved Permanently"}
		}
		return answer(c)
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
