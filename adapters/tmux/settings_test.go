package tmux

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func TestASessionLastsOrTheSettingIsNamed(t *testing.T) {
	t.Parallel()
	for conf, blamed := range map[string]string{
		"set -g destroy-unattached on":                            "",
		"set-hook -g session-created 'rename-session other'":      "",
		"set-hook -g after-new-session 'rename-session other'":    "",
		"set -g default-command 'exec sh'\nset -g base-index 1":   "",
		"set -s exit-unattached on":                               "exit-unattached",
		"set-hook -g session-created kill-session":                "session-created",
		"set-hook -g after-new-session kill-session":              "after-new-session",
		"set -g destroy-unattached on\nset -s exit-unattached on": "exit-unattached",
	} {
		t.Run(conf, func(t *testing.T) {
			s, b, ref := start(t)
			s.Write(".tmux.conf", conf+"\n")
			made, err := b.Create(t.Context(), ref)
			if blamed != "" {
				if !errors.Is(err, port.ErrUnavailable) || !strings.Contains(err.Error()+fault.From(err).Hint, blamed) {
					t.Errorf("got %v", err)
				}
				return
			}
			ok(t, err)
			found, err := b.resolve(t.Context(), ref)
			if err != nil || found.Name != made.Name || found.Bound != ref.Tag() {
				t.Errorf("made %+v, found %+v: %v", made, found, err)
			}
			ok(t, b.Close(t.Context(), ref))
		})
	}
}

func TestExitUnattachedIsNoObstacleWithAClient(t *testing.T) {
	s, b, ref := start(t)
	s.Open("mine", s.Dir)
	s.Attach("mine")
	s.CLI("set", "-s", "exit-unattached", "on")
	create(t, s, b, ref)
}

func TestAGroupIsOneWorkspace(t *testing.T) {
	for _, firstClosed := range []bool{false, true} {
		t.Run("", func(t *testing.T) {
			s, b, ref := start(t)
			s.Open("mine", s.Dir)
			id, _ := create(t, s, b, ref)
			s.CLI("new-session", "-d", "-t", id)
			s.CLI("new-session", "-d", "-t", id, "-s", "second-monitor")
			if firstClosed {
				s.CLI("kill-session", "-t", id)
			}
			if exists, err := b.Exists(t.Context(), ref); !exists {
				t.Errorf("it is not found: %v", err)
			}
			if all, _ := b.List(t.Context()); len(all) != 2 && !firstClosed {
				t.Errorf("listed %+v", all)
			}
			ok(t, b.Close(t.Context(), ref))
			if left := strings.TrimSpace(s.CLI("list-sessions", "-F", "#S")); left != "mine" {
				t.Errorf("left %q", left)
			}
		})
	}
}

func TestAViewOfTheUsersSessionClosesAlone(t *testing.T) {
	s, b, ref := start(t)
	s.Open("mine", ref.Dir)
	s.CLI("new-session", "-d", "-t", "mine", "-s", ref.Name)
	ok(t, b.Close(t.Context(), ref))
	if left := strings.TrimSpace(s.CLI("list-sessions", "-F", "#S")); left != "mine" {
		t.Errorf("left %q", left)
	}
}

func TestOnlyResurrectsUsersGetItsOption(t *testing.T) {
	for conf, want := range map[string]string{"": "", "set -g @continuum-restore on": "on", "set -g @resurrect-restore-script-path /x": "on"} {
		t.Run(conf, func(t *testing.T) {
			s, b, ref := start(t)
			s.Write(".tmux.conf", conf+"\n")
			create(t, s, b, ref)
			if got := strings.TrimSpace(s.CLI("show-options", "-gqv", "@resurrect-never-overwrite")); got != want {
				t.Errorf("it is %q", got)
			}
		})
	}
}

func TestReviewSaysTheSameWithAndWithoutAServer(t *testing.T) {
	s, b, ref := start(t)
	s.Write(".tmux.conf", `# set -s exit-unattached on
set -g destroy-unattached on
set-option -g @continuum-restore 'on'
set -g @resurrect-processes ':all:'
set-hook -ga session-created 'rename-session other'
`)
	want := []string{"destroy-unattached", "session-created", "@resurrect-processes", "tmux-continuum"}
	for range 2 {
		settings, err := b.Review(t.Context())
		var names []string
		for _, setting := range settings {
			names = append(names, setting.Name)
		}
		if err != nil || !slices.Equal(names, want) {
			t.Errorf("got %q, %v", names, err)
		}
		if s.PID() == 0 {
			create(t, s, b, ref)
			s.Write(".tmux.conf", "")
		}
	}
}

func TestPassingContextIsDropped(t *testing.T) {
	for env, want := range map[string]string{
		"CLAUDECODE=1 GIT_EDITOR=true PAGER=less CLAUDE_CODE_USE_BEDROCK=1": "PAGER=less CLAUDE_CODE_USE_BEDROCK=1",
		"CODEX_THREAD_ID=1 NO_COLOR=1 CODEX_HOME=/c":                        "CODEX_HOME=/c",
		"NO_COLOR=1 PAGER=cat PS1=$ npm_config_prefix=/n":                   "NO_COLOR=1 PAGER=cat PS1=$ npm_config_prefix=/n",
		"VIRTUAL_ENV=/v PS1=(v) PATH=/v/bin:/bin":                           "PATH=/bin",
		"CONDA_PREFIX=/c/e CONDA_DEFAULT_ENV=e PATH=/c/e/bin:/bin":          "PATH=/bin",
		"CONDA_PREFIX=/c CONDA_DEFAULT_ENV=base PATH=/c/bin":                "CONDA_PREFIX=/c CONDA_DEFAULT_ENV=base PATH=/c/bin",
		"npm_lifecycle_event=x INIT_CWD=/a PATH=/a/node_modules/.bin:/bin":  "PATH=/bin",
		"DIRENV_DIFF=damaged DIRENV_DIR=-/a DIRENV_LOG_FORMAT=":             "DIRENV_LOG_FORMAT=",
	} {
		if got := strings.Join(lasting(strings.Fields(env)), " "); got != want {
			t.Errorf("%s: got %s", env, got)
		}
	}
}

func TestWhatDirenvLoadedIsUndone(t *testing.T) {
	if _, found := run.LookPath("direnv"); !found {
		t.Skip("direnv is not installed")
	}
	home := testenv.NewHome(t, "CHANGED=before", "UNSET=before")
	home.Write(".envrc", "export ADDED=1 CHANGED=after IW_TMUX_SOCKET=project; unset UNSET; PATH_add bin\n")
	home.Run(home.Dir, "direnv", "allow")
	loaded := home.Run(home.Dir, "sh", "-c", "direnv exec . env -0 2>/dev/null")
	env := lasting(strings.Split(loaded, "\x00"))
	for name, want := range map[string]string{
		"ADDED": "", "CHANGED": "before", "UNSET": "before", "PATH": home.Getenv("PATH"), "IW_TMUX_SOCKET": "project", "DIRENV_DIFF": "", "DIRENV_DIR": "",
	} {
		if got := run.Getenv(env, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
