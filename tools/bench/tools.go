package main

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

const listed = 20

// tool is one way to do the three jobs.
type tool struct {
	name      string
	start, rm func(key string) [][]string
	list      [][]string
	version   []string
	// dir is where start puts the worktree.
	dir func(key string) string
}

func (t tool) key(round int) string { return fmt.Sprintf("%s-%d", strings.ToUpper(t.name), round+1) }

func line(words ...string) []string { return words }

func (s site) usualDir(key string) string { return s.dir + "-" + key }

func (s site) bare() tool {
	t := tool{name: "bare", dir: s.usualDir, version: line("git", "--version")}
	t.start = func(key string) [][]string {
		open := s.tmux("new-session", "-d", "-s", key, "-c", t.dir(key))
		if s.Backend == testenv.Herdr {
			open = line("herdr", "workspace", "create", "--cwd", t.dir(key), "--label", key, "--no-focus")
		}
		return [][]string{line("git", "worktree", "add", "-q", "-b", key, t.dir(key)), open}
	}
	t.rm = func(key string) [][]string {
		shut := s.tmux("kill-session", "-t", "="+key)
		if s.Backend == testenv.Herdr {
			shut = line("herdr", "workspace", "close", gjson.Get(s.CLI("workspace", "list"), `result.workspaces.#(label=="`+key+`").workspace_id`).String())
		}
		return [][]string{shut, line("git", "worktree", "remove", t.dir(key))}
	}
	for n := range listed {
		t.list = append(t.list, line("git", "-C", t.dir(listKey(n)), "status"))
	}
	return t
}

func listKey(n int) string { return fmt.Sprintf("LIST-%d", n) }

func (s site) iw() tool {
	return tool{
		name: "iw", dir: s.usualDir, list: [][]string{line(s.b.iw, "list")}, version: line(s.b.iw, "version"),
		start: func(key string) [][]string { return [][]string{line(s.b.iw, "start", key, "--no-focus")} },
		rm:    func(key string) [][]string { return [][]string{line(s.b.iw, "rm", key)} },
	}
}

// peers are those that are installed. Neither knows herdr.
func (s site) peers() (found []tool) {
	if s.Backend != testenv.Tmux {
		return nil
	}
	if _, ok := run.LookPath("wt"); ok {
		dir := func(key string) string { return s.dir + "." + key }
		found = append(found, tool{
			name: "worktrunk", dir: dir, list: [][]string{line("wt", "list")}, version: line("wt", "--version"),
			start: func(key string) [][]string {
				return [][]string{line("wt", "switch", "--create", key, "--no-cd"), s.tmux("new-session", "-d", "-s", key, "-c", dir(key))}
			},
			rm: func(key string) [][]string {
				return [][]string{s.tmux("kill-session", "-t", "="+key), line("wt", "remove", key, "--foreground", "--no-delete-branch")}
			},
		})
	}
	if _, ok := run.LookPath("workmux"); ok {
		s.Write(".config/workmux/config.yaml", "nerdfont: false\npanes:\n  - focus: true\n")
		inside := func(args ...string) [][]string {
			return [][]string{append(line("env", fmt.Sprintf("TMUX=%s,%d,0", s.Socket, s.PID()), "workmux"), args...)}
		}
		found = append(found, tool{
			name: "workmux", list: inside("list"), version: line("workmux", "--version"),
			dir:   func(key string) string { return s.dir + "__worktrees/" + strings.ToLower(key) },
			start: func(key string) [][]string { return inside("add", key, "--background") },
			rm:    func(key string) [][]string { return inside("remove", key, "--keep-branch") },
		})
	}
	return found
}

// tools are the bare commands, iw, and the peers.
func (s site) tools() []tool { return append([]tool{s.bare(), s.iw()}, s.peers()...) }

// startMany leaves count issues open, as after some time's work.
func (s site) startMany(count int) {
	var dirs []string
	for n := range count {
		s.time(s.iw().start(listKey(n))...)
		dirs = append(dirs, s.usualDir(listKey(n)))
	}
	s.age(dirs...)
}
