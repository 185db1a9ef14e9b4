package doctor

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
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
	installed := slices.DeleteFunc(p.Config.Kinds.Kinds(), func(kind string) bool {
		_, found := run.LookPath(kind)
		return !found
	})
	versions := make([]string, len(installed))
	var asking sync.WaitGroup
	for n, kind := range installed {
		if slices.Contains(profile.Kinds(), kind) { // another program might take the flag for a prompt
			asking.Go(func() { versions[n] = agentVersion(ctx, kind) })
		}
	}
	asking.Wait()
	var results []doctor.Result
	for n, kind := range installed {
		if slices.Contains(profile.Kinds(), kind) {
			results = append(results, checkVersion(kind, versions[n], p.Config.Kinds.Of(kind).Tested))
		}
		results = append(results, checkKind(p.Backend, p.Config.Kinds, kind))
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
		results = append(results, passed(agentCheck, "No known agent is on PATH"))
	}
	if cfg.Agent == "" {
		for n, result := range results {
			results[n] = quiet(result)
		}
	}
	return results
}

// agentVersion is empty if the program does not tell.
func agentVersion(ctx context.Context, kind string) string {
	said, _ := run.Cmd{Name: kind, Args: []string{"--version"}, Session: true, Timeout: 10 * time.Second}.Output(ctx)
	return regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(said))
}

// checkVersion warns only of an older version than iw knows. Nearly everybody has a newer one.
func checkVersion(kind, version string, tested [2]string) doctor.Result {
	const check = "Agent version"
	known := strings.Join(slices.Compact(slices.Clone(tested[:])), " to ")
	switch {
	case version == "":
		return passed(check, "%s does not tell its version; iw is tested with %s", kind, known)
	case compareVersions(version, tested[0]) < 0:
		return warned(check, fmt.Sprintf("%s %s is older than those that iw is tested with (%s)", kind, version, known), "Update "+kind+" if iw misreads it")
	case compareVersions(version, tested[1]) > 0:
		return passed(check, "%s %s is newer than those that iw is tested with (%s)", kind, version, known)
	}
	return passed(check, "%s %s is among those that iw is tested with (%s)", kind, version, known)
}

func compareVersions(a, b string) int {
	// Of two numbers, the one with more digits is the greater.
	byNumber := func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) }
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), byNumber)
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
		return passed(agentCheck, "iw knows how to follow %s", kind)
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
			if view.Judge([]port.AgentState{port.Idle}, time.Now(), agent.Patience()) == agent.NoState {
				results = append(results, warned(agentCheck, fmt.Sprintf("%s runs in %s, and has reported no state", view.Kind, checkout.Key), talk.NoStateHint(p.Config.Kinds, checkout.Key, view)))
			}
		}
	}
	return results
}
