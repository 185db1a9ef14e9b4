package proc

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const (
	lineMode = unix.ICANON | unix.ECHO | unix.ISIG
	editor   = unix.ISIG
	deaf     = 1<<(unix.SIGINT-1) | 1<<(unix.SIGQUIT-1)
	late     = uint64(time.Hour / tick)
)

// member is process pid of a group whose leader is process 10.
func member(pid, parent int, line string, changes ...func(*process)) process {
	p := process{status: status{parent: parent}, pid: pid, args: strings.Fields(line), input: fromTerminal}
	for _, change := range changes {
		change(&p)
	}
	return p
}

func TestWhoHasTheKeyboard(t *testing.T) {
	blocks := func(p *process) { p.blocked = deaf }
	ignores := func(p *process) { p.ignored = deaf }
	piped := func(p *process) { p.input = fromElsewhere }
	hidden := func(p *process) { p.input = unknownInput }
	typed := func(p *process) { p.started = late }
	stopped := func(p *process) { p.stopped = true }
	waits := func(p *process) { p.wait = forChild }
	reads := func(p *process) { p.wait = forInput }
	fish := member(10, 1, "fish")
	elvish := member(10, 1, "elvish")
	for name, c := range map[string]struct {
		flags   uint64
		members []process
		leader  int
		// want is "shell", "helper" or "program".
		want string
	}{
		"a prompt":                        {editor, []process{fish}, 10, "shell"},
		"a job":                           {editor, []process{member(10, 1, "vim"), member(11, 10, "bash")}, 10, "program"},
		"the rest of a pipeline":          {editor, []process{member(11, 1, "less")}, 10, "program"},
		"fish's background job":           {editor, []process{fish, member(11, 10, "sleep 9", blocks)}, 10, "shell"},
		"one that reset its signals":      {editor, []process{member(10, 1, "fish", reads), member(11, 10, "node")}, 10, "shell"},
		"an orphan of fish's first run":   {editor, []process{fish, member(12, 1, "python3")}, 10, "shell"},
		"a prompt's daemon":               {editor, []process{member(10, 1, "zsh"), member(11, 10, "statusd", piped)}, 10, "shell"},
		"the same on macOS":               {editor, []process{member(10, 1, "zsh"), member(11, 10, "statusd", hidden)}, 10, "shell"},
		"a start-up file's program":       {lineMode, []process{fish, member(11, 10, "ssh-add")}, 11, "helper"},
		"the same beside a job":           {lineMode, []process{fish, member(11, 10, "sleep 9", blocks), member(12, 10, "ssh-add")}, 12, "helper"},
		"no job control":                  {lineMode, []process{elvish, member(11, 10, "cat", typed)}, 11, "program"},
		"no job control on macOS":         {editor, []process{elvish, member(11, 10, "vim", hidden)}, 11, "program"},
		"an early agent":                  {lineMode, []process{elvish, member(11, 10, "iw __agent"), member(12, 11, "claude")}, 11, "program"},
		"a stopped program":               {editor, []process{elvish, member(11, 10, "vim", stopped)}, 10, "shell"},
		"a shell in a shell":              {editor, []process{elvish, member(11, 10, "pwsh")}, 11, "shell"},
		"git while its editor runs":       {editor, []process{member(10, 1, "bash", waits), member(11, 10, "git", ignores)}, 11, "program"},
		"a widget that reads from a pipe": {editor, []process{member(10, 1, "bash", waits), member(11, 10, "fzf", piped)}, 11, "program"},
	} {
		tty := terminal{group: 10, members: c.members, flags: c.flags, known: true}
		fg := tty.foreground()
		if fg.Leader != c.leader || fg.Shell != (c.want == "shell") || fg.ShellOrHelper != (c.want != "program") {
			t.Errorf("%s: got %+v", name, fg)
		}
		if _, alive := tty.member(c.leader); alive && tty.runs(c.leader) != (c.want != "shell") {
			t.Errorf("%s: runs is wrong", name)
		}
	}
}

func TestAnAgentInTheBackgroundIsNotInFrontWithoutJobControl(t *testing.T) {
	agent := member(11, 10, "claude", func(p *process) { p.ignored = deaf })
	tty := terminal{group: 10, flags: lineMode, known: true, members: []process{member(10, 1, "bash"), agent, member(12, 10, "cat")}}
	if tty.runs(11) || !tty.runs(12) {
		t.Errorf("the agent: %v; cat: %v", tty.runs(11), tty.runs(12))
	}
}

func TestCtrlCIsSparedWhereItWouldHitAnotherOrNobody(t *testing.T) {
	shell := member(10, 1, "bash", func(p *process) { p.wait = forInput })
	trapped := member(10, 1, "bash", func(p *process) { p.ignored = deaf })
	for name, c := range map[string]struct {
		flags   uint64
		members []process
		want    bool
	}{
		"alone":             {editor, []process{shell}, true},
		"ignored":           {editor, []process{trapped}, false},
		"read as a key":     {0, []process{trapped}, true},
		"beside a listener": {editor, []process{shell, member(11, 10, "node")}, false},
		"beside a deaf job": {editor, []process{shell, member(11, 10, "sleep", func(p *process) { p.blocked = deaf })}, true},
	} {
		if fg := (terminal{group: 10, members: c.members, flags: c.flags, known: true}).foreground(); fg.Interruptible != c.want {
			t.Errorf("%s: got %+v", name, fg)
		}
	}
}
