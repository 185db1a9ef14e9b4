package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/iterative-works/iw/internal/run"
)

// StateDir holds what iw keeps for this user: consent, ports, known repositories.
func StateDir() (string, error) { return StateDirIn(os.Environ()) }

// StateDirIn is the StateDir of a process whose environment is env.
func StateDirIn(env []string) (string, error) { return xdg(env, "XDG_STATE_HOME", ".local/state") }

// ConfigDir holds the user's own config.conf.
func ConfigDir() (string, error) { return xdg(os.Environ(), "XDG_CONFIG_HOME", ".config") }

func xdg(env []string, variable, fallback string) (string, error) {
	if dir := run.Getenv(env, variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "iw"), nil
	}
	home := run.Getenv(env, "HOME")
	if home == "" {
		return "", fmt.Errorf("neither HOME nor %s is set; set one of them", variable)
	}
	return filepath.Join(home, fallback, "iw"), nil
}

// RuntimeDir is a private folder for short-lived files. Its path is short enough for a socket, and needs
// no quoting in any shell.
func RuntimeDir() (string, error) {
	dir := runtimeDirIn(os.TempDir(), os.Getuid())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() || info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("%s is not a folder private to you; remove it, or set TMPDIR", dir)
	}
	return dir, nil
}

// RoomInRuntimeDir is how many bytes a socket's path may add to RuntimeDir.
const RoomInRuntimeDir = 34

func runtimeDirIn(temp string, uid int) string {
	const longestSocket = 103 // on macOS
	name := "iw-" + strconv.Itoa(uid)
	dir := filepath.Join(temp, name)
	if !filepath.IsAbs(dir) || !run.Plain(dir) || len(dir)+RoomInRuntimeDir > longestSocket {
		return filepath.Join("/tmp", name)
	}
	return dir
}
