package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/run"
)

// scratchCheckout is a temporary worktree in which git rebases or merges with the
// settings of a real one. The repository does not list it, and its HEAD is detached.
type scratchCheckout struct {
	Worktree
	env []string
}

// serial is held by a git that signs, since the key may ask for its passphrase, and
// by one that copies notes, since parallel copies overwrite each other.
var serial sync.Mutex

// inScratch checks the commit start out, and gives the result of work there.
//
// Git merges in memory, and reads only the .gitattributes files of a checkout, so as
// a rule no others are written. A merge driver or a filter may read any file, so it
// runs only in a complete checkout.
func (c Combiner) inScratch(ctx context.Context, start string, work func(scratchCheckout) (string, error)) (string, error) {
	if c.Sign || c.config.Get("notes.rewriteref") != "" {
		serial.Lock()
		defer serial.Unlock()
	}
	if c.config.mergeReadsFiles() {
		return c.attempt(ctx, start, true, work)
	}
	result, err := c.attempt(ctx, start, false, work)
	if isConflict(err) && len(c.config.mergeDrivers()) > 0 && !c.withoutDrivers {
		return c.attempt(ctx, start, true, work)
	}
	return result, err
}

func (c Config) mergeDrivers() []string { return c.subsections("merge", "driver") }

// mergeReadsFiles reports whether even a merge without a driver may need more than .gitattributes.
func (c Config) mergeReadsFiles() bool {
	attributes := c.Get("core.attributesfile")
	inCheckout := attributes != "" && !filepath.IsAbs(attributes) && !strings.HasPrefix(attributes, "~")
	return inCheckout || c.Bool("merge.renormalize")
}

// attempt is inScratch in one kind of checkout.
func (c Combiner) attempt(ctx context.Context, start string, complete bool, work func(scratchCheckout) (string, error)) (string, error) {
	dir, err := os.MkdirTemp(tempRoot(), "iw-checkout-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	s := scratchCheckout{
		Worktree: Worktree{Dir: filepath.Join(dir, "files"), Admin: filepath.Join(dir, "git")},
		env:      run.With(c.env, configEnv(c.scratchSettings(complete))...),
	}
	if err := s.create(c.admin, start); err != nil {
		return "", err
	}
	if err := s.command("reset", "--quiet", "--hard").Run(ctx); err != nil {
		return "", err
	}
	if complete {
		s.linkIgnored(ctx, Worktree{Dir: c.Dir, Admin: c.admin})
	}
	return work(s)
}

// combine runs a rebase or a merge. It fails with a *Conflict if git stops for one.
func (s scratchCheckout) combine(ctx context.Context, cmd run.Cmd) error {
	cmd.Env = run.With(cmd.Env, "LANGUAGE=en")
	out, err := cmd.Output(ctx)
	if run.ExitCode(err) <= 0 {
		return err
	}
	if unmerged := s.unmerged(ctx); len(unmerged) > 0 {
		return &Conflict{unmerged}
	}
	// A conflict over a renamed folder leaves no file unmerged.
	if strings.Contains(string(out), "CONFLICT (") {
		changed, _ := fieldsOf(ctx, s.command("diff-index", "-z", "--cached", "--name-only", "HEAD", "--"))
		return &Conflict{changed}
	}
	return err
}

func (s scratchCheckout) unmerged(ctx context.Context) (files []string) {
	stages, _ := fieldsOf(ctx, s.command("ls-files", "-z", "--unmerged"))
	for _, stage := range stages {
		_, file, _ := strings.Cut(stage, "\t")
		files = append(files, file)
	}
	return slices.Compact(files)
}

// create lays the folders out as gitrepository-layout(5) describes a linked worktree.
func (s scratchCheckout) create(realAdmin, head string) error {
	common := commonOf(realAdmin)
	write := func(name, text string) error { return os.WriteFile(filepath.Join(s.Admin, name), []byte(text), 0o600) }
	err := errors.Join(
		os.Mkdir(s.Dir, 0o700),
		os.MkdirAll(filepath.Join(s.Admin, "info"), 0o700),
		write("commondir", common+"\n"),
		write("info/sparse-checkout", ".gitattributes\n/.gitmodules\n"),
		write("HEAD", head+"\n"),
		// Git looks into a submodule when both sides have moved it.
		os.Symlink(filepath.Join(realAdmin, "modules"), filepath.Join(s.Admin, "modules")))
	if err != nil || !UsesReftable(common) {
		return err
	}
	if err := os.Mkdir(filepath.Join(s.Admin, "reftable"), 0o700); err != nil {
		return err
	}
	return s.command("update-ref", "--no-deref", "HEAD", head).Run(context.Background())
}

// linkIgnored lets a merge driver find installed tools, such as those in node_modules.
// A driver that lacks one fails, and git then reports a conflict.
func (s scratchCheckout) linkIgnored(ctx context.Context, from Worktree) {
	ignored, _ := from.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range ignored {
		_ = os.Symlink(filepath.Join(from.Dir, name), filepath.Join(s.Dir, name))
	}
}

func (s scratchCheckout) command(args ...string) run.Cmd {
	cmd := s.Command(args...)
	cmd.Env = run.With(cmd.Env, s.env...)
	return cmd
}

// scratchSettings are the git settings for a scratch checkout. They repeat the real worktree's, since git would
// miss those that depend on its folder or branch. Whatever acts outside the checkout is turned off.
func (c Combiner) scratchSettings(complete bool) map[string]string {
	settings := map[string]string{}
	for key := range c.config {
		// In these sections a second value is added to the first, and does not replace it.
		if section, _, _ := strings.Cut(key, "."); !slices.Contains([]string{"include", "includeif", "remote", "url", "http", "credential", "hook"}, section) {
			settings[key] = c.config.Get(key)
		}
	}
	for _, key := range []string{"core.fsmonitor", "core.splitindex", "core.untrackedcache", "core.logallrefupdates", "core.sparsecheckoutcone",
		"index.sparse", "maintenance.auto", "rerere.enabled", "rebase.updaterefs", "submodule.recurse"} {
		settings[key] = "false"
	}
	settings["core.sparsecheckout"] = strconv.FormatBool(!complete)
	settings["commit.gpgsign"] = strconv.FormatBool(c.Sign)
	settings["core.hookspath"] = os.DevNull
	for _, name := range c.config.subsections("hook", "event") {
		settings["hook."+name+".enabled"] = "false"
	}
	if c.isTrial() {
		settings["notes.rewrite.rebase"] = "false"
	}
	if !complete || c.withoutDrivers {
		for _, name := range c.config.mergeDrivers() {
			settings["merge."+name+".driver"] = "false"
		}
	}
	if !complete {
		for _, name := range slices.Concat(c.config.subsections("filter", "smudge"), c.config.subsections("filter", "clean"), c.config.subsections("filter", "process")) {
			for _, part := range []string{"smudge", "clean", "process", "required"} {
				settings["filter."+name+"."+part] = ""
			}
		}
	}
	return settings
}

// configEnv adds settings to those that the environment gives git already.
func configEnv(settings map[string]string) (env []string) {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, settings[key]))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}
