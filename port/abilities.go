package port

import "context"

// Required is what every backend must do. Without Lister iw cannot find an
// issue's panes, and without Inspector it cannot tell that a shell is ready
// for a command.
//
// The other interfaces in this file are optional. A command that needs a missing
// one fails and says so. Notifier and Annotator only inform the user, so
// nothing fails without them.
type Required interface {
	Backend
	Lister
	Inspector
}

// Lister shows a whole server.
type Lister interface {
	// List gives every workspace, with its panes and agents, from one request.
	// A backend that starts on demand, and has not, has none.
	List(ctx context.Context) ([]Workspace, error)
}

// Inspector prepares for typing into a pane.
type Inspector interface {
	// PanePID is the process that the pane started, usually its shell.
	PanePID(ctx context.Context, pane PaneID) (int, error)
	// ClearLine presses Ctrl-E and Ctrl-U, so that text which a user left at
	// the prompt cannot join the next line sent.
	ClearLine(ctx context.Context, pane PaneID) error
}

// Split is where a new pane goes.
type Split string

// Right and Down divide the workspace's first pane.
const (
	Right Split = "right"
	Down  Split = "down"
	Tab   Split = "tab"
)

// SpareLabel marks a tab that iw opened because the first pane was busy. No
// configured pane can have this name.
const SpareLabel = "+"

// Splitter adds and removes labelled panes.
type Splitter interface {
	// OpenPane starts a shell in ref.Dir without moving focus. The label comes
	// back as Pane.Label for as long as the pane exists.
	OpenPane(ctx context.Context, ref Ref, label string, split Split) (PaneID, error)
	// ClosePane closes a pane of the workspace that OpenPane made, and no other.
	ClosePane(ctx context.Context, ref Ref, pane PaneID) error
}

// Sharer opens several panes so that they share the room evenly, where a Splitter halves it each time.
type Sharer interface {
	// OpenShare is OpenPane for a new pane that takes 1/parts of the first pane's room.
	OpenShare(ctx context.Context, ref Ref, label string, split Split, parts int) (PaneID, error)
}

// Renamer changes a workspace's name, and nothing that runs in it.
type Renamer interface {
	// Rename takes the name as Create would for a Ref that has it, and so may give ErrExists.
	Rename(ctx context.Context, ref Ref, name string) error
}

// Reader shows a pane's text without moving focus or marking anything as seen.
type Reader interface {
	// Read gives up to the last n lines, unwrapped, without trailing blank ones.
	Read(ctx context.Context, pane PaneID, n int) (string, error)
}

// Agents keeps agents' state, which List gives as Pane.Agent, and talks to them.
type Agents interface {
	ReportAgent(ctx context.Context, pane PaneID, kind string, state AgentState) error
	// ReleaseAgent withdraws what ReportAgent said.
	ReleaseAgent(ctx context.Context, pane PaneID, kind string) error
	// Prompt submits text, of any length and several lines, as one message. The
	// caller has removed control characters and checked that an agent runs. A
	// blocked agent gives ErrBlocked unless force is set.
	Prompt(ctx context.Context, ref Ref, pane PaneID, text string, force bool) error
	// AgentEnv is what to add to an agent's environment so that the backend
	// recognises it, even behind a wrapper.
	AgentEnv(kind string) []string
}

// Watcher tells when to List again.
type Watcher interface {
	// Watch signals within 100 ms of a change of an agent's state, and within a
	// few seconds of a workspace or pane coming or going. Signals merge and may
	// be spurious. It outlasts server restarts, and closes the channel when ctx ends.
	Watch(ctx context.Context) <-chan struct{}
}

// Notifier raises the backend's own notification.
type Notifier interface {
	Notify(ctx context.Context, title, body string) error
}

// Annotator attaches short values to a workspace, for the backend's sidebar or
// status line. An empty value clears its name.
type Annotator interface {
	Annotate(ctx context.Context, ref Ref, values map[string]string) error
}

// WindowNamer is a backend that names a window for the program in it, which for an agent
// would be iw, its supervisor.
type WindowNamer interface {
	// NameWindow names the pane's window until restore is called. A name that the user has chosen
	// stays. It is decoration, so it cannot fail.
	NameWindow(ctx context.Context, pane PaneID, name string) (restore func(context.Context))
}

// Capabilities names what b can do, for Status.
func Capabilities(b Required) []string {
	names := []string{"exists", "create", "send", "close", "focus", "current", "list", "inspect_pane", "clear_line"}
	if _, ok := b.(Splitter); ok {
		names = append(names, "split_right", "split_down", "open_tab", "close_pane")
	}
	if _, ok := b.(Reader); ok {
		names = append(names, "read_pane")
	}
	if _, ok := b.(Viewer); ok {
		names = append(names, "view_screen")
	}
	if _, ok := b.(Keyboard); ok {
		names = append(names, "press_keys")
	}
	if _, ok := b.(Agents); ok {
		names = append(names, "agent_state", "agent_prompt")
	}
	if _, ok := b.(Watcher); ok {
		names = append(names, "watch")
	}
	if _, ok := b.(Notifier); ok {
		names = append(names, "notify")
	}
	if _, ok := b.(Annotator); ok {
		names = append(names, "annotate")
	}
	return names
}

// Need returns the backend's ability T, or an error that says what is missing.
// The words complete "cannot ...".
func Need[T any](b Backend, words string) (T, error) {
	ability, ok := b.(T)
	if !ok {
		return ability, Fail(ErrUnsupported, "Choose another backend with --backend", "%s cannot %s", b.Describe().Name, words)
	}
	return ability, nil
}
