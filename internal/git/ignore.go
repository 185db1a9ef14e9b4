package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// Exclude has git ignore exactly these paths, and gives those that it still does not,
// because a .gitignore says otherwise. Git has one info/exclude for all worktrees.
func (w Worktree) Exclude(ctx context.Context, names []string) (visible []string, err error) {
	if err := addExcludes(filepath.Join(commonOf(w.Admin), "info", "exclude"), names); err != nil {
		return nil, err
	}
	cmd := w.Command("check-ignore", "-z", "--stdin", "--no-index")
	cmd.Stdin = strings.NewReader("./" + strings.Join(names, "\x00./"))
	out, err := cmd.Output(ctx)
	if err != nil && run.ExitCode(err) != 1 {
		return nil, err
	}
	ignored := strings.Split(string(out), "\x00")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(ignored, "./"+name) }), nil
}

func addExcludes(path string, names []string) error {
	text, err := paths.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	present := strings.Split(string(text), "\n")
	// A pattern cannot hold a line break.
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")
	var added strings.Builder
	for _, name := range names {
		if pattern := "/" + escape.Replace(name); !slices.Contains(present, pattern) {
			added.WriteString(pattern + "\n")
		}
	}
	if added.Len() == 0 {
		return nil
	}
	return appendText(path, "\n# Links that iw makes for worktree.link\n"+added.String())
}

// appendText makes one write, so that commands at the same time lose no line.
func appendText(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// IgnoredIn lists the untracked paths below a folder that git ignores. A folder that
// holds nothing else is one name, which ends in a slash.
func (w Worktree) IgnoredIn(ctx context.Context, folder string) ([]string, error) {
	return w.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ":(literal)"+folder)
}
