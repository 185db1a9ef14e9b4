package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/hocon"
)

// maxNames is the most ports, panes or agents that one file may have.
const maxNames = 100

// source is one config file, checked and flattened.
type source struct {
	path     string
	user     bool
	entries  []entry
	warnings []string
	guesses  int
}

// entry is a key that a file sets, or unsets with null.
type entry struct {
	// key has the agent's or pane's own name, where rule.key has NAME.
	key  string
	rule rule
	// values are the texts as the file has them, which is what the user consents to.
	values []string
	// apply is nil for null.
	apply func(*Config)
}

func (e entry) null() bool { return e.apply == nil }

// covers reports whether other is e's key, or lies below it.
func (e entry) covers(other entry) bool {
	rest, ok := strings.CutPrefix(other.key, e.key)
	return ok && (rest == "" || rest[0] == '.')
}

func (s *source) read() (found bool, err error) {
	if s.path == "" {
		return false, nil
	}
	text, found, err := readText(s.path)
	if !found || err != nil {
		return found, err
	}
	return true, s.parse(text)
}

func (s *source) parse(text string) error {
	tree, err := hocon.Parse(text)
	if err == nil {
		err = s.section(tree, keyPath{})
	}
	return inFile(s.path, err)
}

// keyPath is the position of a value in a file.
type keyPath struct {
	// key is the path as written, such as agents.mine.run. pattern is then agents.NAME.run, and name is
	// "mine".
	key, pattern, name string
}

func (p keyPath) child(key, pattern string) keyPath {
	if p.key == "" {
		return keyPath{key, pattern, p.name}
	}
	return keyPath{p.key + "." + key, p.pattern + "." + pattern, p.name}
}

// section reads the members of an object that iw knows.
func (s *source) section(v *hocon.Value, at keyPath) error {
	known := children(at.pattern)
	named := known[0] == anyName
	if named && len(v.Fields) > maxNames {
		return invalid(v, at.key, fmt.Sprintf("has more than %d names", maxNames), "Remove some")
	}
	for _, f := range v.Fields {
		next := at.child(f.Name, f.Name)
		if named {
			if !validName(f.Name) {
				return invalid(f.Value, at.key, fmt.Sprintf("has the bad name %.60q", f.Name), hintName)
			}
			next = at.child(f.Name, anyName)
			next.name = f.Name
		} else if !slices.Contains(known, f.Name) {
			s.unknown(f, at)
			continue
		}
		if err := s.member(f.Value, next); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) member(v *hocon.Value, at keyPath) error {
	r, isLeaf := ruleFor(at.pattern)
	switch {
	case r.guard == userOnly && !s.user:
		s.warn(v, "%s is ignored here; it counts only in your own config file", at.key)
	case v.Kind == hocon.Null:
		s.entries = append(s.entries, entry{key: at.key})
	case isLeaf:
		apply, err := r.read(v, at)
		if err != nil {
			return err
		}
		s.entries = append(s.entries, entry{at.key, r, written(v), apply})
	case v.Kind == hocon.Object:
		return s.section(v, at)
	default:
		return wrongType(v, at.key, "an object", fmt.Sprintf("Write %s { %s = ... }", at.key, example(at.pattern)))
	}
	return nil
}

// unknown warns if an ignored key looks misspelled. It checks only the first maxNames of a file, because
// guessing is much slower than parsing.
func (s *source) unknown(f *hocon.Field, in keyPath) {
	s.guesses++
	if s.guesses > maxNames {
		return
	}
	if meant := nearMiss(in.pattern, f.Name); meant != "" {
		s.warn(f.Value, "unknown key %q is ignored; did you mean %s?", in.child(f.Name, "").key, strings.Replace(meant, anyName, in.name, 1))
	}
}

func (s *source) warn(v *hocon.Value, format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf("%s:%d: ", s.path, v.Line)+fmt.Sprintf(format, args...))
}

// written lists the texts of a checked value that are not blank.
func written(v *hocon.Value) []string {
	texts := []string{}
	for _, item := range items(v) {
		if strings.TrimSpace(item.Text) != "" {
			texts = append(texts, item.Text)
		}
	}
	return texts
}
