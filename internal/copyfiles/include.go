package copyfiles

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/iterative-works/iw/internal/git"
)

// IncludeFile lists, at the top of the main checkout, more files to copy.
const IncludeFile = ".worktreeinclude"

// include adds the files that match .worktreeinclude and that git also ignores,
// which is the rule of the other tools that read this file. Git does the matching.
func (p *plan) include(ctx context.Context) error {
	patterns, err := p.includePatterns()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.warn("%s is skipped: %v", IncludeFile, cause(err))
	}
	if len(patterns) == 0 {
		return nil
	}
	if err := checkLimits(IncludeFile, patterns, false); err != nil {
		return err
	}
	matches, err := git.At(p.from.dir).Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+IncludeFile)
	if err != nil {
		return err
	}
	for _, pattern := range patterns {
		if !matchesAny(pattern, matches) {
			p.warn("%s: %q matches nothing that is untracked", IncludeFile, pattern)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	visible, err := git.At(p.from.dir).Fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	if err := p.readIndexes(ctx); err != nil {
		return err
	}
	slices.Sort(visible)
	for _, match := range matches {
		name := path.Clean(match)
		if _, seen := p.seen[name]; seen || under(p.linked, name) {
			continue
		}
		if _, notIgnored := slices.BinarySearch(visible, match); notIgnored {
			p.warn("%s: %q is not copied, since git does not ignore it; add it to .gitignore or to worktree.copy", IncludeFile, name)
		} else if info, err := p.from.Stat(name); err == nil {
			p.addCopy(ctx, entry{name, info.Mode()})
		}
	}
	return nil
}

// includePatterns lists the lines that select files. It also makes sure that
// git, given the file, will neither wait on a FIFO nor read outside the checkout.
func (p *plan) includePatterns() ([]string, error) {
	const maxSize = 1 << 20
	file, err := p.from.open(IncludeFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, errors.New("it is not a regular file of at most 1 MB")
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	if slices.Contains(data, 0) {
		return nil, errors.New("git cannot read it; save it as UTF-8")
	}
	var patterns []string
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		line = strings.TrimRight(line, " \r\n")
		if line != "" && line[0] != '#' && line[0] != '!' {
			patterns = append(patterns, line)
		}
	}
	return patterns, nil
}

// matchesAny tells whether a gitignore pattern accounts for one of the files
// that git found. It decides only a warning, which is not worth a git run for
// each line, and it says yes wherever a glob may differ from git.
func matchesAny(pattern string, files []string) bool {
	glob := strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.ToLower(strings.TrimSuffix(pattern, "/")))
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/") + "/**"
	if strings.Contains(glob, "[:") || strings.Contains(pattern, `\`) || !doublestar.ValidatePattern(glob) {
		return len(files) > 0
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return doublestar.MatchUnvalidated(glob, strings.ToLower(file)+"/x")
	})
}
