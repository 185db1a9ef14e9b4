package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hocon"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// Check reports why text is not a good value for key, which must be one that iw reads.
func Check(key, text string) error {
	r, _ := ruleFor(key)
	_, err := r.read(&hocon.Value{Kind: hocon.Text, Text: text}, keyPath{key: key})
	if e, ok := errors.AsType[*hocon.Error](err); ok {
		return fault.New(fault.Usage, "%s", e.Cause).WithHint("%s", e.Hint)
	}
	return err
}

// Written says what Write did with an existing file.
type Written struct {
	// Project is the name that the file now has, or empty.
	Project string
	// Kept is whether the old file's other settings are in the new one.
	Kept bool
	// Backup is the path of a copy of the old file, made if the new one lacks any of its content.
	Backup string
}

// Write sets the tracker in the project's file, and keeps the file's other settings. The project's name is
// written only to a new file.
func Write(root, project string, t Tracker) (Written, error) {
	path := filepath.Join(root, ProjectFile)
	var text string
	var whole bool
	if old, found, err := readText(path); found && err == nil {
		text, whole = replaceTracker(old, t.block())
	}
	var written Written
	check := &source{path: path}
	if err := check.parse(text); text != "" && err == nil {
		written.Kept = true
	} else {
		text = fmt.Sprintf("%s\n\nproject {\n  name = %s\n}\n", t.block(), hocon.Quote(project))
		whole = false
		check = &source{path: path}
		if err := check.parse(text); err != nil {
			return Written{}, err
		}
	}
	written.Project = build(nil, check.entries).Project

	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return Written{}, err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Lstat(path); err == nil {
		regular := info.Mode().IsRegular()
		if regular && written.Kept {
			mode = info.Mode().Perm()
		}
		if !regular || !whole {
			written.Backup = backupName(path)
			if err := os.Rename(path, written.Backup); err != nil {
				return Written{}, err
			}
		}
	}
	err := store.WriteAtomic(path, []byte(text), mode)
	if err != nil && written.Backup != "" {
		err = errors.Join(err, os.Rename(written.Backup, path))
	}
	return written, err
}

func backupName(path string) string {
	name := path + ".bak"
	for n := 2; paths.Exists(name); n++ {
		name = path + ".bak" + strconv.Itoa(n)
	}
	return name
}

// block is the tracker's section, laid out and quoted as the Scala iw writes it.
func (t Tracker) block() string {
	lines := []string{"tracker {"}
	add := func(key, value string, quote func(string) string) {
		if value != "" {
			lines = append(lines, "  "+key+" = "+quote(value))
		}
	}
	add("type", string(t.Type), hocon.Quote)
	add("repository", t.Repository, hocon.Quoted)
	add("team", t.Team, hocon.Quote)
	add("teamPrefix", t.TeamPrefix, hocon.Quoted)
	add("baseUrl", t.BaseURL, hocon.Quoted)
	return strings.Join(append(lines, "}"), "\n")
}

// replaceTracker replaces every definition of tracker with block. It returns "" for a file that does not
// parse or sets nothing. whole is false if the replaced text had a comment or a key of another tool.
func replaceTracker(old, block string) (text string, whole bool) {
	tree, err := hocon.Parse(old)
	if err != nil || len(tree.Fields) == 0 {
		return "", false
	}
	tracker := tree.Field("tracker")
	if tracker == nil {
		at := tree.Fields[0].Spans[0].Start
		return old[:at] + block + "\n\n" + old[at:], true
	}
	foreign := func(f *hocon.Field) bool { return !slices.Contains(children("tracker"), f.Name) }
	whole = !slices.ContainsFunc(tracker.Value.Fields, foreign)
	var out strings.Builder
	next := 0
	for i, span := range tracker.Spans {
		if removed := strings.ReplaceAll(old[span.Start:span.End], "://", ""); strings.Contains(removed, "#") || strings.Contains(removed, "//") {
			whole = false
		}
		out.WriteString(old[next:span.Start])
		next = span.End
		if i == 0 {
			out.WriteString(block)
		} else {
			next = len(old) - len(strings.TrimLeft(old[next:], " \t,"))
		}
	}
	return out.String() + old[next:], whole
}
