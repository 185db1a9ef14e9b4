package herdr

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/port"
)

// labelPrefix marks the panes that iw made. A label, unlike metadata, outlives
// a restart of the server.
const labelPrefix = "iw:"

// snapshot is the whole server at one moment.
type snapshot struct {
	all []port.Workspace
	// parents are the ids of the workspaces that herdr ties to a main checkout,
	// and nested of those that it ties to a linked worktree.
	parents, nested []string
}

func (b *backend) snapshot(ctx context.Context) (snapshot, error) {
	reply, err := b.client.snapshot(ctx)
	if err != nil {
		return snapshot{}, err
	}
	protocol := reply.Get("snapshot.protocol").Int()
	if protocol < oldestProtocol {
		return snapshot{}, tooOld(int(protocol))
	}
	b.client.protocol.Store(protocol)
	return parseSnapshot(reply.Get("snapshot")), nil
}

// snapshot asks over the socket, which saves starting a process, once the herdr command has worked with this
// server. If the socket fails, it falls back on the command, whose error says why.
func (c *client) snapshot(ctx context.Context) (gjson.Result, error) {
	if c.answered.Load() {
		quick, cancel := context.WithTimeout(ctx, pingAfter)
		defer cancel()
		if reply, err := c.request(quick, "session.snapshot", object{}); err == nil {
			return reply, nil
		}
	}
	return c.call(ctx, "api", "snapshot")
}

func parseSnapshot(reply gjson.Result) snapshot {
	seqs := map[string]uint64{}
	for _, agent := range reply.Get("agents").Array() {
		seqs[agent.Get("pane_id").String()] = agent.Get("state_change_seq").Uint()
	}
	panes := map[string][]port.Pane{}
	for _, pane := range reply.Get("panes").Array() {
		id := pane.Get("workspace_id").String()
		panes[id] = append(panes[id], parsePane(pane, seqs))
	}
	var s snapshot
	for _, entry := range reply.Get("workspaces").Array() {
		w := port.Workspace{ID: entry.Get("workspace_id").String(), Name: entry.Get("label").String()}
		if worktree := entry.Get("worktree"); worktree.IsObject() {
			ref := port.Ref{Dir: paths.Real(worktree.Get("checkout_path").String()), Repo: paths.Real(worktree.Get("repo_key").String())}
			w.Bound = ref.Tag()
			w.Repo = ref.RepoTag()
			w.Gone = !paths.IsDir(ref.Dir)
			if worktree.Get("is_linked_worktree").Bool() {
				s.nested = append(s.nested, w.ID)
			} else {
				s.parents = append(s.parents, w.ID)
			}
		} else {
			readOwner(&w, entry.Get("tokens"))
		}
		w.Panes = panes[w.ID]
		slices.SortFunc(w.Panes, olderPane)
		adapterkit.Finish(&w, "")
		s.all = append(s.all, w)
	}
	return s
}

func parsePane(entry gjson.Result, seqs map[string]uint64) port.Pane {
	id := entry.Get("pane_id").String()
	pane := port.Pane{ID: port.PaneID(id)}
	cwd := entry.Get("cwd").String()
	if entry.Get("agent").String() != "" { // an agent may work in another folder than its shell
		cwd = cmp.Or(entry.Get("foreground_cwd").String(), cwd)
	}
	if dir := adapterkit.Folder(cwd); dir != "" {
		pane.Dir = paths.Real(dir) // a shell may report the path that it was given
	}
	if label, ours := strings.CutPrefix(entry.Get("label").String(), labelPrefix); ours {
		pane.Label = label
	}
	if kind := entry.Get("agent").String(); kind != "" {
		pane.Agent = &port.Agent{Kind: kind, State: parseState(entry.Get("agent_status").String()), Seq: seqs[id]}
	}
	return pane
}

func parseState(status string) port.AgentState {
	switch status {
	case "idle", "done": // done is idle, and not yet looked at
		return port.Idle
	case "working":
		return port.Working
	case "blocked":
		return port.Blocked
	}
	return port.Unknown
}

// olderPane sorts the panes of one workspace, oldest first. The digits of their ids run from 1 to 9, then A to Z,
// then 0.
func olderPane(a, b port.Pane) int {
	key := func(p port.Pane) string { return strings.ReplaceAll(string(p.ID), "0", "~") }
	return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(key(a), key(b)))
}

// indexOfPane is the index of the workspace that has the pane, or -1.
func (s snapshot) indexOfPane(id port.PaneID) int {
	return slices.IndexFunc(s.all, func(w port.Workspace) bool {
		return slices.ContainsFunc(w.Panes, func(p port.Pane) bool { return p.ID == id })
	})
}

// underPopup is the id of the workspace that the caller's popup covers, or empty.
func underPopup(getenv func(string) string) string {
	if getenv("HERDR_PANE_ID") != "" {
		return ""
	}
	return getenv("HERDR_ACTIVE_WORKSPACE_ID")
}

// locate gives every workspace, with the caller's marked, and the caller's pane.
func (b *backend) locate(ctx context.Context) ([]port.Workspace, port.PaneID, error) {
	s, err := b.snapshot(ctx)
	if err != nil || !b.inside() {
		return s.all, "", err
	}
	pane := port.PaneID(b.client.getenv("HERDR_PANE_ID"))
	// A pane that was moved has a new id, which only the server knows. Without
	// HERDR_PANE_ID it would answer with the focused pane instead.
	if pane != "" && s.indexOfPane(pane) < 0 {
		reply, err := b.client.call(ctx, "pane", "current", "--current")
		if err != nil && !errors.Is(err, port.ErrNotFound) {
			return nil, "", err
		}
		pane = port.PaneID(reply.Get("pane.pane_id").String())
	}
	at := s.indexOfPane(pane)
	if at < 0 {
		id := cmp.Or(underPopup(b.client.getenv), b.client.getenv("HERDR_WORKSPACE_ID"))
		at = slices.IndexFunc(s.all, func(w port.Workspace) bool { return w.ID == id })
	}
	if at >= 0 {
		s.all[at].Current = true
	}
	return s.all, pane, nil
}

func (b *backend) List(ctx context.Context) ([]port.Workspace, error) {
	all, _, err := b.locate(ctx)
	return all, err
}

func (b *backend) Current(ctx context.Context) (port.Workspace, port.PaneID, error) {
	if b.inside() && underPopup(b.client.getenv) == "" {
		all, pane, err := b.locate(ctx)
		if err != nil {
			return port.Workspace{}, "", err
		}
		if at := slices.IndexFunc(all, func(w port.Workspace) bool { return w.Current }); at >= 0 {
			return all[at], pane, nil
		}
	}
	return port.Workspace{}, "", port.Fail(port.ErrNotFound, "", "Not in a herdr pane")
}

func (b *backend) resolve(ctx context.Context, ref port.Ref) (port.Workspace, error) {
	s, err := b.snapshot(ctx)
	if err != nil {
		return port.Workspace{}, err
	}
	return port.Resolve(s.all, b.withSpelledName(ref))
}

func (b *backend) withSpelledName(ref port.Ref) port.Ref {
	ref.Name = b.Spell(ref.Name)
	return ref
}

func (b *backend) Exists(ctx context.Context, ref port.Ref) (bool, error) {
	_, err := b.resolve(ctx, ref)
	return adapterkit.Found(err)
}
