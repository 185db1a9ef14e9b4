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
	// Behind is where an existing Branch is, if it is to be fast-forwarded to Commit.
	Behind string `json:"behind,omitempty"`
}

// TipBefore is where the branch, now at tip, is once Unregister has taken a back.
// It is empty for a branch that is then gone.
func (a Addition) TipBefore(tip string) string {
	if tip == a.Commit && (a.NewBranch || a.Behind != "") {
		return a.Behind
	}
	return tip
}

// Builder makes worktrees and spares, and takes unfinished ones back.
type Builder struct{ repo *Repo }

// Builder is that of this repository.
func (r *Repo) Builder() Builder { return Builder{repo: r} }

// Register makes the branch and an empty worktree. It is the only part of
// adding one that needs the repository's lock, and the quick one. git inherits
// hold, a lock's file.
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
		// Stopped midway, git leaves more to repair than it takes to finish.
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
	// After the add, by which git has made sure that no other checkout has the branch.
	if a.Behind != "" {
		commands = append(commands, []string{"update-ref", "-m", "iw: fast-forward", Heads + a.Branch, a.Commit, a.Behind})
	}
	if a.Track != (Upstream{}) {
		commands = append(commands, a.Track.commandsToTrack(a.Branch)...)
	}
	return commands
}
