// Package doctor holds the checks of iw doctor.
package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Run checks the environment from any folder. With fix, it repairs the
// leftovers that are provably iw's own.
func Run(ctx context.Context, caller *op.Caller, dir string, connect project.Connect, fix bool) doctor.Report {
	repo, repoErr := git.Find(ctx, dir)
	var main string
	if repoErr == nil {
		main = repo.Main
	}
	loaded, configErr := config.Load(main)
	var configured string
	if configErr == nil {
		configured = loaded.Backend
	} else if own, err := config.Load(""); err == nil { // the user's own file may still be sound
		configured = own.Backend
	}
	checks := []doctor.Check{checkGit(repo, repoErr), checkConfig(loaded, configErr)}
	if repoErr == nil && configErr == nil {
		checks = append(checks, checkConsent(repo, loaded))
	}
	checks = append(checks, checkDirenv(main), checkMise(main), checkBackend(connect, configured), checkSettings(connect, configured))
	if p, err := project.Load(ctx, dir, connect); err == nil {
		checks = append(checks, checkOtherServers(p), checkAgents(p), checkTracker(p), checkScalaHooks(p.Repo), checkGitHooks(p), checkLeftovers(p, caller, fix))
	}
	return doctor.Run(ctx, checks)
}

func passed(name, format string, args ...any) doctor.Result {
	return doctor.Result{Name: name, Status: doctor.OK, Detail: fmt.Sprintf(format, args...)}
}

// quiet keeps a result off the terminal if it has passed. It is for features that the user may never have heard of.
func quiet(result doctor.Result) doctor.Result {
	result.Quiet = result.Status == doctor.OK
	return result
}

func warned(name, detail, hint string) doctor.Result {
	return doctor.Result{Name: name, Status: doctor.Warning, Detail: detail, Hint: hint}
}

func checkGit(repo *git.Repo, notFound error) doctor.Check {
	const name = "Git repository"
	return func(ctx context.Context) []doctor.Result {
		version, err := git.Version(ctx)
		if err != nil {
			return []doctor.Result{doctor.Failure(name, err)}
		}
		if notFound != nil {
			return []doctor.Result{doctor.Failure(name, notFound)}
		}
		head, err := git.Commit(ctx, repo.Root(), "HEAD")
		switch {
		case err != nil:
			return []doctor.Result{doctor.Failure(name, err)}
		case head == "":
			return []doctor.Result{warned(name, repo.Root()+" has no commit yet", "Make one before 'iw start': git commit --allow-empty -m 'Initial commit'")}
		}
		return []doctor.Result{passed(name, "Found: %s (git %s)", repo.Root(), version)}
	}
}

func checkConfig(loaded *config.Effective, broken error) doctor.Check {
	const name = "Configuration"
	return func(context.Context) []doctor.Result {
		if broken != nil {
			return []doctor.Result{doctor.Failure(name, broken)}
		}
		results := []doctor.Result{passed(name, "None, so the defaults apply ('iw init' writes one)")}
		if len(loaded.Files) > 0 {
			results[0] = passed(name, "Valid: %s", strings.Join(loaded.Files, ", "))
		}
		for _, warning := range loaded.Warnings {
			results = append(results, warned(name, warning, "Correct the key, or remove it"))
		}
		return results
	}
}

func checkConsent(repo *git.Repo, loaded *config.Effective) doctor.Check {
	const name = "Hook consent"
	return func(context.Context) []doctor.Result {
		given, err := consent.Given(repo.Common, loaded.Guarded)
		switch {
		case err != nil:
			return []doctor.Result{doctor.Failure(name, err)}
		case len(loaded.Guarded) == 0:
			return []doctor.Result{quiet(passed(name, "Nothing needs it"))}
		case !given:
			return []doctor.Result{warned(name, "The project's commands are not trusted, or have changed", "Review them with: iw trust")}
		}
		return []doctor.Result{passed(name, "Given")}
	}
}

func checkDirenv(main string) doctor.Check {
	const name = "direnv"
	return func(ctx context.Context) []doctor.Result {
		_, installed := run.LookPath("direnv")
		switch {
		case main == "" || !paths.Exists(filepath.Join(main, ".envrc")):
			return []doctor.Result{quiet(passed(name, "Not needed: there is no .envrc"))}
		case !installed:
			return []doctor.Result{warned(name, "There is an .envrc, but direnv is not installed", "Install it: apt install direnv, or brew install direnv")}
		case !hooks.EnvrcAllowed(ctx, main):
			return []doctor.Result{warned(name, "The main checkout's .envrc is not allowed, so no worktree's will be", "Read it, then run: direnv allow "+run.Quote(main))}
		}
		return []doctor.Result{passed(name, "The main checkout's .envrc is allowed")}
	}
}

func checkBackend(connect project.Connect, configured string) doctor.Check {
	const name = "Workspace manager"
	return func(ctx context.Context) []doctor.Result {
		backend, choice, err := connect(configured)
		if err != nil {
			return []doctor.Result{doctor.Failure(name, err)}
		}
		results := []doctor.Result{passed(name, "%s (chosen by: %s)", choice.Name, choice.Reason)}
		status, err := backend.Probe(ctx)
		var facts []string
		if status.Version != "" {
			facts = append(facts, "version "+status.Version)
		}
		if status.Protocol != 0 {
			facts = append(facts, fmt.Sprintf("protocol %d", status.Protocol))
		}
		if status.Socket != "" {
			facts = append(facts, "socket "+status.Socket)
		}
		if err != nil {
			failure := doctor.Failure(choice.Name, err)
			if len(facts) > 0 {
				failure.Detail += " (" + strings.Join(facts, ", ") + ")"
			}
			return append(results, failure)
		}
		server := passed(choice.Name, "%s", strings.Join(facts, ", "))
		if status.Oldest != "" {
			server = warned(choice.Name, server.Detail+", which is older than iw supports", "Update it to "+status.Oldest+" or later")
		}
		return append(results, server, quiet(passed("Capabilities", "%s", strings.Join(status.Capabilities, ", "))))
	}
}
