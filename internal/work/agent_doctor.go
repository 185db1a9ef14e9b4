package work

import (
	"context"
	"fmt"
	"time"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const agentCheck = "Agent state"

// checkAgents says for which agents no state can be known, and why.
func (p *Project) checkAgents(ctx context.Context) []doctor.Result {
	var results []doctor.Result
	for _, kind := range agent.Kinds() {
		if _, found := run.LookPath(kind); found {
			results = append(results, p.checkKind(kind))
		}
	}
	if cfg := p.loaded.Full; cfg.Agent != "" {
		chosen, err := agent.Lookup(cfg.Agent, cfg.Agents, true)
		if err == nil {
			err = p.checkInstalled(ctx, cfg.Agent, chosen.Run)
		}
		if failed := fault.From(err); failed != nil {
			results = append(results, warned("Default agent", failed.Message, failed.Hint))
		}
	}
	if results = append(results, p.checkRunningAgents(ctx)...); len(results) == 0 {
		return []doctor.Result{passed(agentCheck, "No known agent is on PATH")}
	}
	return results
}

func (p *Project) checkKind(kind string) doctor.Result {
	backend := p.Backend.Describe().Name
	change, err := agent.PlanInstall(kind, false)
	hooked := err == nil && change.After == change.Before
	_, onPath := run.LookPath("iw")
	switch {
	case hooked && !onPath:
		return warned(agentCheck, kind+"'s hooks run 'iw', which is not on PATH", "Put iw's folder on PATH")
	case hooked:
		return passed(agentCheck, "%s reports through hooks in %s", kind, change.Path)
	case detects(p.Backend, kind):
		return passed(agentCheck, "%s detects %s's by itself", backend, kind)
	case err != nil:
		return warned(agentCheck, fmt.Sprintf("%s's cannot be known: %s", kind, err), "Repair the file, then run: iw agent install "+kind)
	}
	return warned(agentCheck, fmt.Sprintf("%s's cannot be known: %s does not detect it, and %s lacks iw's hooks", kind, backend, change.Path), "Run: iw agent install "+kind)
}

// checkRunningAgents leaves a backend that does not answer to its own check.
func (p *Project) checkRunningAgents(ctx context.Context) (results []doctor.Result) {
	issues, _ := p.Issues(ctx)
	if len(liveOwners(issues)) == 0 {
		return nil
	}
	all, _ := p.workspaces(ctx)
	for _, issue := range issues {
		workspace, err := port.Resolve(all, issue.Ref)
		if err != nil {
			continue
		}
		for _, view := range agentsIn(issue, &workspace) {
			if view.Judge([]port.AgentState{port.Idle}, time.Now(), agentPatience()) == agent.Silent {
				results = append(results, warned(agentCheck, fmt.Sprintf("%s runs in %s, and has reported no state", view.Kind, issue.Key), reportingHint(view.Kind)))
			}
		}
	}
	return results
}
