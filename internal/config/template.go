package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/iterative-works/iw/internal/paths"
)

// Dir is the absolute folder for key's worktree. A relative Path starts at root.
func (w Worktree) Dir(root, project, key string) string {
	template := w.Path
	if rest, ok := strings.CutPrefix(template, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			root = home
			template = "./" + rest
		}
	}
	// An empty project must not turn {project}/x into an absolute path.
	if !filepath.IsAbs(template) {
		template = "./" + template
	}
	return paths.From(root, expand(template, project, key))
}

// Dir is the repository's absolute folder. A relative Path starts at root.
func (r Repo) Dir(root string) string {
	rest, inHome := strings.CutPrefix(r.Path, "~/")
	if home, err := os.UserHomeDir(); inHome && err == nil {
		return filepath.Join(home, rest)
	}
	return paths.From(root, r.Path)
}

func repoPath(text string) (string, *problem) {
	if strings.TrimSpace(text) == "" {
		return "", &problem{"is not a folder", `Name the repository's main checkout, as in "../web" or "~/src/web"`}
	}
	return oneLine(text)
}

// BranchName is the branch for key. In the project's name, each run of characters that git does not allow
// in a branch becomes one "-".
func (w Worktree) BranchName(project, key string) string {
	words := strings.FieldsFunc(project, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	})
	project = strings.NewReplacer("..", "-", ".lock", "-lock").Replace(strings.Join(words, "-"))
	return expand(w.Branch, strings.Trim(project, ".-"), key)
}

func expand(template, project, key string) string {
	return strings.NewReplacer("{project}", project, "{key}", key).Replace(template)
}

func template(text string) (string, *problem) {
	switch {
	case strings.ContainsAny(expand(text, "", ""), "{}"):
		return "", &problem{"has an unknown placeholder", "Use only {project} and {key}"}
	case strings.Contains(text, "${"):
		return "", &problem{"has a $ before a placeholder", "Write {project} and {key} without the $"}
	case !strings.Contains(filepath.Clean(text), "{key}"):
		return "", &problem{"has no {key}, so every issue would get the same one", "Add {key} to it"}
	}
	return oneLine(text)
}

func pathTemplate(text string) (string, *problem) {
	if strings.HasPrefix(text, "$") || (strings.HasPrefix(text, "~") && !strings.HasPrefix(text, "~/")) {
		return "", &problem{"starts with something that only a shell expands", "Start with ~/ for your home folder, or with ./ to mean it literally"}
	}
	return template(text)
}

func branchTemplate(text string) (string, *problem) {
	if _, bad := template(text); bad != nil {
		return "", bad
	}
	name := expand(text, "project", "KEY-1")
	badPart := func(part string) bool { return part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") }
	if strings.ContainsAny(name, ` ~^:?*[\`) || strings.Contains(name, "..") || name[0] == '-' || strings.HasSuffix(name, ".") ||
		slices.ContainsFunc(strings.Split(name, "/"), badPart) {
		return "", &problem{"does not give a valid branch name", `Use a name that git accepts, such as "feature/{key}"`}
	}
	return text, nil
}
