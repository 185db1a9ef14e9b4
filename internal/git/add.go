package git

import (
	"context"
	"os"
)

// Addition is a worktree to be made.
type Addition struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	// Commit is where Branch is, or will be made.
	Commit    string   `json:"commit"`
	NewBranch bool     `json:"newBranch"`
	Track     Upstream `json:"track,omitzero"`
	// Behind is where an existing Branch is, if it is to be moved to Commit.
	Behind string `json:"behind,omitempty"`
}

// TipBefore is the commit at which Unregister would leave the branch, which is now at tip. It is empty if
// Unregister would delete the branch.
func (a Addition) TipBefore(tip string) string {
	if tip == a.Commit && (a.NewBranch || a.Behind != "") {
		return a.Behind
	}
	return tip
}

// followMessage is in the reflog of a branch that was Behind.
const followMessage = "iw: fast-forward"

// Builder makes worktrees and spares, and takes unfinished ones back.
type Builder struct{ repo *Repo }

// Builder is the repository's Builder.
func (r *Repo) Builder() Builder { return Builder{repo: r} }

// Register creates the branch and an empty worktree. This is the quick part of adding a worktree, and the
// only part that needs the repository's lock. git inherits hold, which is a lock's file.
func (b Builder) Register(ctx context.Context, a Addition, hold *os.File) error {
	lock, err := b.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := b.repo.mainSearch().noteMain(); err != nil {
		return err
	}
	for _, args := range a.commands() {
		cmd := b.repo.Command(args...)
		cmd.Files = []*os.File{hold, lock.File()}
		cmd.Session = true
		// Let git finish despite Ctrl-C. That is quicker than repairing what it would leave.
		if err := cmd.Run(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (a Addition) commands() [][]string {
	add := []string{"-c", "core.fsmonitor=false", "worktree", "add", "--quiet", "--no-checkout"}
	if a.NewBranch {
		add = append(add, "--no-track", "-b", a.Branch, "--", a.Dir, a.Commit)
	} else {
		add = append(add, "--", a.Dir, a.Branch)
	}
	commands := [][]string{add}
	// Move the branch only now, since git worktree add has checked that no other checkout uses it.
	if a.Behind != "" {
		commands = append(commands, []string{"update-ref", "-m", followMessage, Heads + a.Branch, a.Commit, a.Behind})
	}
	if a.Track != (Upstream{}) {
		commands = append(commands, a.Track.commandsToTrack(a.Branch)...)
	}
	return commands
}
