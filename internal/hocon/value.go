// Package hocon parses HOCON, less the parts that reach outside the text:
// includes and substitutions are refused.
package hocon

import "fmt"

// Kind is the shape of a Value.
type Kind int

// Numbers and booleans are Text, since HOCON lets the reader's type decide.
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
	// Items are a List's.
	Items []*Value
	// Fields are an Object's, merged, in the order of their first mention.
	Fields []*Field
	byName map[string]*Field
}

// Field is a member of an object.
type Field struct {
	Name  string
	Value *Value
	// Spans are the places in the text that define the field. For a.b = 1 the
	// whole is a span of both a and b.
	Spans []Span
}

// Span is the bytes text[Start:End].
type Span struct{ Start, End int }

// Field finds an object's member, or returns nil.
func (v *Value) Field(name string) *Field { return v.byName[name] }

// put defines a field again: two objects merge, and otherwise the later value wins.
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
