// Package hocon parses HOCON. It refuses includes and substitutions, which could read other files or the
// environment.
package hocon

import "fmt"

// Kind is the shape of a Value.
type Kind int

// Numbers and booleans are Text, because in HOCON the program that reads a value decides its type.
const (
	Null Kind = iota
	Text
	List
	Object
)

// Value is a node of a parsed file.
type Value struct {
	Kind Kind
	Line int
	Text string
	// Items are the elements of a List.
	Items []*Value
	// Fields are the members of an Object, in the order in which each first appears. Repeated definitions
	// are merged.
	Fields []*Field
	byName map[string]*Field
}

// Field is a member of an object.
type Field struct {
	Name  string
	Value *Value
	// Spans are the parts of the text that define the field. The whole of "a.b = 1" is a span of both a
	// and b.
	Spans []Span
}

// Span is the bytes text[Start:End].
type Span struct{ Start, End int }

// Field finds an object's member, or returns nil.
func (v *Value) Field(name string) *Field { return v.byName[name] }

// put adds a field. If it is defined already, two objects are merged, and in any other case the later
// value wins.
func (v *Value) put(f *Field) {
	old := v.byName[f.Name]
	if old == nil {
		if v.byName == nil {
			v.byName = map[string]*Field{}
		}
		v.byName[f.Name] = f
		v.Fields = append(v.Fields, f)
		return
	}
	old.Spans = append(old.Spans, f.Spans...)
	if old.Value.Kind == Object && f.Value.Kind == Object {
		old.Value.merge(f.Value)
	} else {
		old.Value = f.Value
	}
}

func (v *Value) merge(later *Value) {
	for _, f := range later.Fields {
		v.put(f)
	}
}

// Error is text that is not HOCON, or that this package refuses.
type Error struct {
	Line        int
	Cause, Hint string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }
