package tmux

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const (
	// hookTime is what the user's hooks and default-command get to act on a new session.
	hookTime = 100 * time.Millisecond
	// continuumTime is what tmux-continuum gets to count a new server's clients. It
	// takes a second one for another server, and then restores nothing.
	continuumTime = 400 * time.Millisecond
)

// Create runs tmux only once, unless some session already has the name or the tag,
// or the user's configuration acts on new sessions.
func (b *backend) Create(ctx context.Context, ref port.Ref) (port.Workspace, error) {
	if err := adapterkit.CheckDir(ref); err != nil {
		return port.Workspace{}, err
	}
	run.WithholdInherited() // this may start the server
	ref = b.withSpelledName(ref)
	name := ref.Name
	takenNames := []string{ref.Name, ref.AltName()}
	const attempts = 8
	for attempt := range attempts {
		made, err := b.createIfFree(ctx, ref, name, takenNames)
		switch {
		case made.session != "":
			return b.confirm(ctx, ref, name, made)
		case errors.Is(err, errLost), errors.Is(err, errNoServer):
			if err := run.Pause(ctx, time.Duration(attempt)*20*time.Millisecond); err != nil {
				return port.Workspace{}, err
			}
			continue
		case err != nil:
			return port.Workspace{}, err
		}
		all, err := b.List(ctx)
		if err != nil {
			return port.Workspace{}, err
		}
		name, err = adapterkit.FreeName(all, ref)
		if err != nil {
			return port.Workspace{}, err
		}
		takenNames = []string{name}
	}
	return port.Workspace{}, port.Fail(port.ErrUnavailable, "See whether 'tmux new-session' works, and check your tmux.conf",
		"tmux did not keep a new session '%s'", ref.Name)
}

// creation is what tmux says as it makes a session.
type creation struct {
	session, pane string
	// claimed is false if the session had lost its name before it could be tagged.
	claimed bool
	// doomed is set if the server exits as soon as iw's client has.
	doomed bool
	// restoring is set if tmux-continuum is about to restore into this new server.
	restoring bool
	// actors are the settings that may rename or end a new session.
	actors []string
}

const (
	madeLine   = "iw-made "
	madeFormat = madeLine + sessionID + " " + paneID +
		" #{?exit-unattached,#{?#{m:*[1-9]*,#{S:#{session_attached}}},,doomed},}" +
		" #{?#{==:#{@continuum-restore},on},continuum,} #{?default-command,command,}" +
		" #{?" + keepsUnattached + ",,destroy}"
	// keepsUnattached tests for both spellings of "off": the option is a flag up to tmux 3.3, and a choice since.
	keepsUnattached = "#{||:#{==:#{destroy-unattached},0},#{==:#{destroy-unattached},off}}"
)

// createIfFree makes and tags the session. If one is bound to the worktree or
// has one of takenNames, it makes nothing.
func (b *backend) createIfFree(ctx context.Context, ref port.Ref, name string, takenNames []string) (creation, error) {
	steps := []command{{"new-session", "-d", "-s", name, "-c", literal(ref.Dir), "-P", "-F", madeFormat}}
	steps = append(steps, claim("="+name+":", ref)...)
	isFree := "#{?#{m:*1*,#{S:" + candidate(ref, takenNames...) + "}},0,1}"
	out, err := b.cli.call(ctx, nil, command{"start-server"}, command{"show-hooks", "-g"}, protectFromResurrect(), when("", isFree, steps...))
	made := parseCreation(out)
	made.claimed = err == nil
	return made, err
}

// claim ties a session to the worktree, and keeps tmux from ending it while nobody is attached.
func claim(target string, ref port.Ref) []command {
	return []command{
		{"set-option", "-t", target, "destroy-unattached", "off"},
		{"set-option", "-F", "-t", target, ownerMark, mark(sessionID, ref.Tag(), ref.RepoTag(), toHex(ref.Dir))},
	}
}

// protectFromResurrect keeps tmux-resurrect from taking a server's only pane for an
// empty one, and replacing it with all that runs there.
func protectFromResurrect() command {
	const inUse = "#{||:#{@resurrect-restore-script-path},#{==:#{@continuum-restore},on}}"
	return when("", inUse, command{"set-option", "-g", "@resurrect-never-overwrite", "on"})
}

func parseCreation(out string) creation {
	hooks, rest, _ := strings.Cut(out, madeLine)
	line, _, _ := strings.Cut(rest, "\n")
	words := strings.Fields(line)
	if len(words) < 2 {
		return creation{}
	}
	made := creation{session: words[0], pane: words[1], doomed: slices.Contains(words, "doomed")}
	made.restoring = made.session == "$0" && slices.Contains(words, "continuum")
	for _, hook := range creationHooks {
		if strings.Contains("\n"+hooks, "\n"+hook+"[") {
			made.actors = append(made.actors, "the hook "+hook)
		}
	}
	if slices.Contains(words, "command") {
		made.actors = append(made.actors, "default-command")
	}
	if slices.Contains(words, "destroy") {
		made.actors = append(made.actors, "destroy-unattached")
	}
	return made
}

// confirm gives the new session as it is once the user's configuration has acted on it.
func (b *backend) confirm(ctx context.Context, ref port.Ref, name string, made creation) (port.Workspace, error) {
	if made.doomed {
		return port.Workspace{}, port.Fail(port.ErrUnavailable, "Take 'set -s exit-unattached on' out of your tmux.conf, or run iw inside tmux",
			"tmux ended the session '%s' at once, since exit-unattached is on and nobody is attached", name)
	}
	var wait time.Duration
	switch {
	case made.restoring:
		wait = continuumTime
	case !made.claimed || len(made.actors) > 0:
		wait = hookTime
	default:
		first := port.Pane{ID: port.PaneID(made.pane), Dir: ref.Dir}
		return port.Workspace{ID: made.session, Name: name, Bound: ref.Tag(), Repo: ref.RepoTag(), Panes: []port.Pane{first}}, nil
	}
	if !made.claimed {
		_, _ = b.cli.call(ctx, nil, claim(made.session, ref)...) // a failure shows in the look below
	}
	if err := run.Pause(ctx, wait); err != nil {
		return port.Workspace{}, err
	}
	w, err := b.resolve(ctx, ref)
	if errors.Is(err, port.ErrNotFound) {
		return w, port.Fail(port.ErrUnavailable, "In your tmux.conf, look at "+strings.Join(append(made.actors, "default-shell"), ", "),
			"The tmux session '%s' ended as soon as it was made", name)
	}
	return w, err
}

// candidate is a format whose expansion contains a 1 if the session is bound to
// the worktree or has one of the names.
func candidate(ref port.Ref, names ...string) string {
	format := marked(ownerMark, sessionID, ref.Tag(), "*")
	for _, name := range names {
		format += equals("session_name", name)
	}
	return format
}

func equals(variable, text string) string {
	return "#{==:#{" + variable + "}," + strings.NewReplacer(",", "#,", "}", "#}").Replace(text) + "}"
}
