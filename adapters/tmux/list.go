package tmux

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Folders may hold tabs and newlines, so neither alone can be a separator.
const (
	nextField = "\t|"
	endOfRow  = "\t|."
)

// The columns of rowFormat.
const (
	colServer = iota
	colSession
	colName
	colGroup
	colStartDir
	colOwner
	colPane
	colPID
	colLabel
	colKind
	colState
	colDir
	columns
)

const rowFormat = "#{pid}" + nextField + sessionID + nextField + "#{session_name}" + nextField + "#{session_group}" +
	nextField + "#{session_path}" + nextField + "#{" + ownerMark + "}" + nextField + paneID + nextField + "#{pane_pid}" + nextField + "#{" + labelMark + "}" +
	nextField + "#{" + kindMark + "}" + nextField + "#{" + stateMark + "}" + nextField + "#{pane_current_path}" + endOfRow

func (b *backend) List(ctx context.Context) ([]port.Workspace, error) {
	sessions, err := b.sessions(ctx)
	return workspacesOf(sessions), err
}

func (b *backend) sessions(ctx context.Context) ([]session, error) {
	out, err := b.cli.call(ctx, nil, command{"list-panes", "-a", "-F", rowFormat})
	if isAbsent(err) {
		return nil, nil
	}
	return parseRows(out, b.cli.here()), err
}

// isAbsent reports whether a command failed because its server, session or pane does not exist. A server
// without sessions says "no current target".
func isAbsent(err error) bool {
	return errors.Is(err, errNoServer) || errors.Is(err, errLost) || errors.Is(err, port.ErrNotFound)
}

func parseRows(out string, here location) []session {
	var all []session
	startDirs := map[string]string{}
	for row := range strings.SplitSeq(out, endOfRow+"\n") {
		col := strings.SplitN(row, nextField, columns)
		if len(col) < columns {
			continue
		}
		if len(all) == 0 || all[len(all)-1].ID != col[colSession] {
			w := port.Workspace{ID: col[colSession], Name: col[colName]}
			if owner := readMark(col[colOwner], w.ID, 3); owner != nil {
				w.Bound = owner[0]
				w.Repo = owner[1]
				w.Gone = !paths.IsDir(fromHex(owner[2]))
			}
			all = append(all, session{w, col[colGroup]})
			startDirs[w.ID] = folder(col[colStartDir])
		}
		w := &all[len(all)-1]
		pane := parsePane(col)
		w.Panes = append(w.Panes, pane)
		// Each server numbers from zero, so the caller's ids count only on its own server.
		if col[colServer] == here.serverPID && (pane.ID == here.pane || (here.pane == "" && w.ID == here.session)) {
			w.Current = true
		}
	}
	for i := range all {
		slices.SortFunc(all[i].Panes, func(a, b port.Pane) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
		adapterkit.Finish(&all[i].Workspace, startDirs[all[i].ID])
	}
	return all
}

func parsePane(col []string) port.Pane {
	id := col[colPane]
	pane := port.Pane{ID: port.PaneID(id), Dir: folder(col[colDir])}
	pane.PID, _ = strconv.Atoi(col[colPID])
	if label := readMark(col[colLabel], id, 1); label != nil {
		pane.Label = fromHex(label[0])
	}
	kind := readMark(col[colKind], id, 1)
	state := readMark(col[colState], id, 2)
	if kind != nil && state != nil {
		since, _ := strconv.ParseInt(state[1], 10, 64)
		pane.Agent = &port.Agent{Kind: fromHex(kind[0]), State: port.AgentState(state[0]), Seq: uint64(since), Since: time.Unix(0, since)}
	}
	return pane
}

// folder undoes the backslash that tmux 3.4 prints before a $.
func folder(dir string) string {
	if strings.Contains(dir, `\$`) && !paths.Exists(dir) {
		dir = strings.ReplaceAll(dir, `\$`, "$")
	}
	return adapterkit.Folder(dir)
}

func (b *backend) resolve(ctx context.Context, ref port.Ref) (port.Workspace, error) {
	all, err := b.List(ctx)
	if err != nil {
		return port.Workspace{}, err
	}
	return port.Resolve(all, b.withSpelledName(ref))
}

func (b *backend) withSpelledName(ref port.Ref) port.Ref {
	ref.Name = b.Spell(ref.Name)
	return ref
}

// Exists looks at the sessions first, and lists panes only if one could match:
// finding the folder of each pane is slow.
func (b *backend) Exists(ctx context.Context, ref port.Ref) (bool, error) {
	ref = b.withSpelledName(ref)
	out, err := b.cli.call(ctx, nil, command{"list-sessions", "-F", candidate(ref, ref.Name, ref.AltName()) + equals("session_group", ref.Name)})
	switch {
	case isAbsent(err) || (err == nil && !strings.Contains(out, "1")):
		return false, nil
	case err == nil:
		_, err = b.resolve(ctx, ref)
	}
	return adapterkit.Found(err)
}

func (b *backend) Current(ctx context.Context) (port.Workspace, port.PaneID, error) {
	outside := port.Fail(port.ErrNotFound, "", "Not in a tmux pane")
	here := b.cli.here()
	if here.pane == "" {
		return port.Workspace{}, "", outside
	}
	all, err := b.List(ctx)
	if err != nil {
		return port.Workspace{}, "", err
	}
	all = slices.DeleteFunc(all, func(w port.Workspace) bool { return !w.Current })
	if len(all) == 0 {
		return port.Workspace{}, "", outside
	}
	// A linked window is in several sessions: prefer the one it began in.
	for _, w := range all {
		if w.ID == here.session {
			return w, here.pane, nil
		}
	}
	return all[0], here.pane, nil
}

// inPane reports whether this process's controlling terminal is that of
// $TMUX_PANE, on the server that $TMUX names, or of a wrapper there.
func inPane(ctx context.Context) bool {
	b := newBackend(run.Environ())
	b.cli.socket = ""
	pane := b.cli.here().pane
	if pane == "" || proc.Terminal() == "" {
		return false
	}
	pid, err := b.PanePID(ctx, pane)
	return err == nil && proc.HasKeyboardOf(pid)
}
