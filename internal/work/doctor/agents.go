package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/port"
)

const agentCheck = "Agent state"

// checkAgents says for which agents no state can be known, and why.
func checkAgents(p *project.Project) doctor.Check {
	return func(ctx context.Context) []doctor.Result { return agentResults(ctx, p) }
}

func agentResults(ctx context.Context, p *project.Project) []doctor.Result {
	var results []doctor.Result
	for _, kind := range p.Config.Kinds.Kinds() {
		if _, found := run.LookPath(kind); found {
			results = append(results, checkKind(p.Backend, p.Config.Kinds, kind))
		}
	}
	// The default agent is checked as it would run after consent.
	cfg := *p.Config
	cfg.Allow()
	if cfg.Agent != "" {
		chosen, err := agent.Lookup(&cfg.Config, cfg.Agent, true)
		if err == nil {
			err = launch.CheckInstalled(ctx, p.Repo.Main, cfg.Agent, chosen.Run)
		}
		if failed := fault.From(err); failed != nil {
			results = append(results, warned("Default agent", failed.Message, failed.Hint))
		}
	}
	results = append(results, checkRunningAgents(ctx, p)...)
	if len(results) == 0 {
		return []doctor.Result{passed(agentCheck, "No known agent is on PATH")}
	}
	return results
}

func checkKind(backend port.Backend, kinds profile.Catalog, kind string) doctor.Result {
	name := backend.Describe().Name
	change, err := agent.PlanInstall(kinds, kind, false)
	hooked := err == nil && change.After == change.Before
	_, onPath := run.LookPath("iw")
	_, showsScreens := backend.(port.Viewer)
	switch {
	case hooked && !onPath:
		return warned(agentCheck, kind+"'s hooks run 'iw', which is not on PATH", "Put iw's folder on PATH")
	case hooked:
		return passed(agentCheck, "%s reports through hooks in %s", kind, change.Path)
	case showsScreens && kinds.Of(kind).Screen.Exist():
		return passed(agentCheck, "iw reads %s's from its screen", kind)
	case agent.Detects(backend, kind):
		return passed(agentCheck, "%s detects %s's by itself", name, kind)
	case err != nil:
		return warned(agentCheck, fmt.Sprintf("%s's cannot be known: %s", kind, err), "Repair the file, then run: iw agent install "+kind)
	}
	return warned(agentCheck, fmt.Sprintf("%s's cannot be known: %s does not detect it, and %s lacks iw's hooks", kind, name, change.Path), "Run: iw agent install "+kind)
}

// checkRunningAgents warns of agents that run but show no state. checkBackend reports a backend that is down.
func checkRunningAgents(ctx context.Context, p *project.Project) (results []doctor.Result) {
	checkouts, _ := p.Checkouts(ctx)
	if len(talk.LiveOwners(checkouts)) == 0 {
		return nil
	}
	var snapshot project.Snapshot
	for _, checkout := range checkouts {
		snapshot.Add(p, checkout)
	}
	snapshot.Ask(ctx)
	for _, checkout := range checkouts {
		workspace, _ := snapshot.Locate(p, checkout).Main(checkout)
		if workspace == nil {
			continue
		}
		for _, view := range checkout.Agents(workspace) {
			if view.Judge([]port.AgentState{port.Idle}, time.Now(), talk.Patience()) == agent.NoState {
				results = append(results, warned(agentCheck, fmt.Sprintf("%s runs in %s, and has reported no state", view.Kind, checkout.Key), talk.NoStateHint(p.Config.Kinds, checkout.Key, view)))
			}
		}
	}
	return results
}
