package git

import (
	"context"
	"slices"
	"strings"
)

// Config is git's configuration, by key as git prints it: section and name in
// lower case, the subsection as written.
type Config map[string][]string

// Config asks git once; later writes do not show.
func (r *Repo) Config(ctx context.Context) (Config, error) {
	r.configOnce.Do(func() {
		var out string
		out, r.configErr = Text(ctx, r.Common, "--git-dir=.", "config", "-z", "--list")
		r.config = parseConfig(out)
	})
	return r.config, r.configErr
}

// ConfigIn is the configuration that git goes by in a worktree. As a rule that is the repository's.
func (r *Repo) ConfigIn(ctx context.Context, w Worktree) (Config, error) {
	shared, err := r.Config(ctx)
	if err != nil || !shared.VariesByWorktree() {
		return shared, err
	}
	out, err := w.Text(ctx, "config", "-z", "--list")
	return parseConfig(out), err
}

// VariesByWorktree reports whether a setting may have another value in another worktree.
func (c Config) VariesByWorktree() bool {
	for key := range c {
		if strings.HasPrefix(key, "includeif.") {
			return true
		}
	}
	return c.Bool("extensions.worktreeconfig")
}

// IsPartialClone reports whether git may have to fetch a file's content before it can read it.
func (c Config) IsPartialClone() bool {
	return len(c.subsections("remote", "promisor")) > 0 || c.Get("extensions.partialclone") != ""
}

// parseConfig reads the output of git config -z --list.
func parseConfig(out string) Config {
	config := Config{}
	for _, entry := range splitNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = append(config[key], value)
	}
	return config
}

// Get is the last value of key, or empty.
func (c Config) Get(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Bool reads key as git does; unset is false.
func (c Config) Bool(key string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(c.Get(key)))
}

// subsections lists, sorted, each X for which section.X.name is set.
func (c Config) subsections(section, name string) []string {
	var found []string
	for key := range c {
		if rest, ok := strings.CutPrefix(key, section+"."); ok {
			if sub, ok := strings.CutSuffix(rest, "."+name); ok {
				found = append(found, sub)
			}
		}
	}
	slices.Sort(found)
	return found
}
