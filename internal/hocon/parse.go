package hocon

import (
	"fmt"
	"strings"
)

// maxDepth bounds nesting, by brackets and by dotted keys alike.
const maxDepth = 64

type parser struct{ scanner }

// Parse reads a whole file, which is an object. A failure is an *Error.
func Parse(text string) (*Value, error) {
	if before, _, found := strings.Cut(text, "\x00"); found {
		return nil, notUTF8(1 + strings.Count(before, "\n"))
	}
	p := parser{scanner{text: text, line: 1}}
	p.skipBlank()
	closer := ""
	if p.accept("{") {
		closer = "}"
	}
	root, err := p.object(closer, 0)
	if err != nil {
		return nil, err
	}
	p.skipBlank()
	if !p.done() {
		return nil, p.unexpected("the end of the file", "Move this inside the outer braces")
	}
	return root, nil
}

// members calls read for each member up to closer, or up to the end of the file
// if closer is empty.
func (p *parser) members(closer string, depth int, read func() error) error {
	opened := p.line
	if depth > maxDepth {
		return tooDeep(opened)
	}
	// Stop at a } in a list too, so that the error names the missing ].
	ends := func() bool { return p.done() || (closer != "" && (p.at(closer) || p.at("}"))) }
	for p.skipBlank(); !ends(); p.skipBlank() {
		if err := read(); err != nil {
			return err
		}
		line := p.line
		p.skipBlank()
		if !p.accept(",") && p.line == line && !ends() {
			return p.unexpected("a comma or a new line after the value", hintQuote)
		}
	}
	if !p.accept(closer) {
		return &Error{opened, "a bracket opened here is never closed", "Add the missing " + closer}
	}
	return nil
}

func tooDeep(line int) error {
	return &Error{line, fmt.Sprintf("nested deeper than %d levels", maxDepth), "Flatten the value, or remove it"}
}

func (p *parser) object(closer string, depth int) (*Value, error) {
	v := &Value{Kind: Object, Line: p.line}
	return v, p.members(closer, depth, func() error { return p.field(v, depth) })
}

func (p *parser) list(depth int) (*Value, error) {
	v := &Value{Kind: List, Line: p.line}
	return v, p.members("]", depth, func() error {
		item, err := p.value(depth)
		v.Items = append(v.Items, item)
		return err
	})
}

func (p *parser) field(into *Value, depth int) error {
	start := p.pos
	line := p.line
	if p.atInclude() {
		return &Error{line, "include is not supported", "Copy the included settings into this file"}
	}
	path, err := p.key()
	if err != nil {
		return err
	}
	depth += len(path) - 1
	if depth > maxDepth {
		return tooDeep(line)
	}
	afterKey := p.scanner
	p.skipBlank()
	if !p.at("{") && !p.accept("=") && !p.accept(":") {
		return afterKey.unexpected(fmt.Sprintf("= or { after the key %.60q", strings.Join(path, ".")), "Write key = value, or key { ... }")
	}
	signLine := p.line
	p.skipBlank()
	if p.done() || p.at("}") || p.at(",") || (p.line > signLine && p.atField()) {
		return &Error{signLine, fmt.Sprintf("the key %.60q has no value", strings.Join(path, ".")), `Give it one, write "" for none, or remove the line`}
	}
	v, err := p.value(depth)
	if err != nil {
		return err
	}
	span := Span{start, start + len(strings.TrimRightFunc(p.text[start:p.pos], isSpace))}
	for i := len(path) - 1; i > 0; i-- {
		outer := &Value{Kind: Object, Line: line}
		outer.put(&Field{path[i], v, []Span{span}})
		v = outer
	}
	into.put(&Field{path[0], v, []Span{span}})
	return nil
}

// atField reports whether a new field starts here, as opposed to the value of a key on an earlier line.
func (p *parser) atField() bool {
	ahead := *p
	_, err := ahead.key()
	return err == nil && (ahead.at("=") || ahead.at(":") || ahead.at("{"))
}

func (p *parser) atInclude() bool {
	ahead := p.scanner
	if ahead.bare() != "include" {
		return false
	}
	ahead.skipBlank()
	return !ahead.at("=") && !ahead.at(":") && !ahead.at("{")
}

// key reads a path. Dots outside quotes divide it.
func (p *parser) key() ([]string, error) {
	var path []string
	var part strings.Builder
	filled := false
	gap := ""
	emptyPart := &Error{p.line, "a key has an empty part", "Remove the extra dot"}
	for {
		text, quoted, err := p.word()
		switch {
		case err != nil:
			return nil, err
		case text != "" || quoted:
		case filled:
			return append(path, part.String()), nil
		case path != nil:
			return nil, emptyPart
		default:
			return nil, p.unexpected("a key", "Write key = value, and check that brackets and commas pair up")
		}
		part.WriteString(gap)
		for !quoted && strings.Contains(text, ".") {
			var last string
			last, text, _ = strings.Cut(text, ".")
			if last == "" && !filled {
				return nil, emptyPart
			}
			path = append(path, part.String()+last)
			part.Reset()
			filled = false
		}
		part.WriteString(text)
		filled = filled || quoted || text != ""
		gap = p.spaces()
	}
}

// value reads the pieces that stand side by side on a line, and joins them.
func (p *parser) value(depth int) (*Value, error) {
	var whole *Value
	var text strings.Builder
	for gap := ""; ; gap = p.spaces() {
		piece, err := p.piece(depth)
		switch {
		case err != nil:
			return nil, err
		case piece == nil && whole == nil:
			return nil, p.unexpected("a value", hintQuote)
		case piece == nil:
			whole.Text = text.String()
			return whole, nil
		case whole == nil:
			whole = piece
			text.WriteString(piece.Text)
		case whole.Kind <= Text && piece.Kind <= Text:
			whole.Kind = Text
			text.WriteString(gap + piece.Text)
		case whole.Kind != piece.Kind:
			return nil, &Error{piece.Line, "text, lists and objects cannot be joined into one value", hintQuote}
		default:
			whole.Items = append(whole.Items, piece.Items...)
			whole.merge(piece)
		}
	}
}

// piece reads one part of a value: a word, a list or an object. It returns nil if none starts here.
func (p *parser) piece(depth int) (*Value, error) {
	switch {
	case p.accept("{"):
		return p.object("}", depth+1)
	case p.accept("["):
		return p.list(depth + 1)
	}
	line := p.line
	text, quoted, err := p.word()
	if err != nil || (text == "" && !quoted) {
		return nil, err
	}
	if text == "null" && !quoted {
		return &Value{Kind: Null, Line: line, Text: text}, nil
	}
	return &Value{Kind: Text, Line: line, Text: text}, nil
}
