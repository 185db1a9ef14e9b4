package git

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

func TestCommandsActOnTheWorktreeTheyName(t *testing.T) {
	t.Parallel()
	for name, misdirect := range map[string]string{
		"shared core.worktree":   `git config core.worktree "$PWD"; git config extensions.worktreeConfig true`,
		"its own core.worktree":  `git config extensions.worktreeConfig true; git -C inner config --worktree core.worktree "$PWD"`,
		"its .git file is gone":  `rm inner/.git`,
		"its .git leads to main": `echo "gitdir: $PWD/.git" >inner/.git`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testenv.NewHome(t)
			main := h.Repo("app")
			h.Run(main, "sh", "-ec", `echo old >a; git add a; git commit -qm a; git worktree add -q inner; echo edit | tee a >inner/a`)
			w := At(filepath.Join(main, "inner"))
			h.Run(main, "sh", "-ec", misdirect)
			if _, err := w.Text(t.Context(), "reset", "--hard"); err != nil {
				t.Fatal(err)
			}
			for dir, want := range map[string]string{main: "edit\n", w.Dir: "old\n"} {
				if got, _ := os.ReadFile(filepath.Join(dir, "a")); string(got) != want {
					t.Errorf("%s/a is %q, want %q", dir, got, want)
				}
			}
		})
	}
}
