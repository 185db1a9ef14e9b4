package apitest

import (
	"path/filepath"

	"github.com/iterative-works/iw/internal/testenv"
)

// Adopt makes the Host the origin of the repository in dir, and pushes main there.
// The remote's address is the Host's, and git is sent to a bare repository on disk.
func (h *Host) Adopt(home *testenv.Home, dir string) {
	bare := filepath.Join(home.Root, "origin.git")
	address := h.Repo().URL() + ".git"
	home.Run(dir, "git", "init", "-q", "--bare", "--template=", bare)
	home.Run(dir, "git", "config", "url."+bare+".insteadOf", address)
	home.Run(dir, "git", "remote", "add", "origin", address)
	home.Run(dir, "git", "push", "-qu", "origin", "main")
	h.With(func(w *World) { w.Bare = bare })
}
