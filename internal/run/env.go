package run

import (
	"os"
	"slices"
	"strings"
)

// repoVars are the variables that point git at one repository. Git exports them to hooks and aliases. If
// iw passed them on, every git that it starts would act on that repository.
var repoVars = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH", "GIT_INTERNAL_SUPER_PREFIX",
	"GIT_CONFIG", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Environ is iw's environment without the variables that tie git to one repository.
func Environ() []string { return Without(os.Environ(), TiesToRepo) }

// TiesToRepo reports whether the variable ties git to one repository.
func TiesToRepo(name string) bool { return slices.Contains(repoVars, name) }

// Getenv is the value that a program started with env sees.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Without returns a copy of env that lacks the variables for which drop is true.
func Without(env []string, drop func(name string) bool) []string {
	kept := make([]string, 0, len(env))
	for _, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); !drop(name) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// Unset returns a copy of env that lacks the variables with these names.
func Unset(env []string, names ...string) []string {
	return Without(env, func(name string) bool { return slices.Contains(names, name) })
}

// With returns a copy of env plus NAME=value entries, which win over earlier ones.
func With(env []string, entries ...string) []string {
	return slices.Concat(env, entries)
}

// Enabled reports whether an environment variable is on. It is off if it is unset, empty, 0, false, no or
// off.
func Enabled(name string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(os.Getenv(name))))
}
