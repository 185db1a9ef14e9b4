package agent

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// node is a value in a JSON text. Edits splice that text, so every byte that
// they do not concern stays as the user wrote it.
type node struct {
	key string
	// from is where the key begins, if there is one; the value is text[at:end].
	from, at, end int
}

// document is valid JSON.
type document string

func (d document) root() node {
	at := len(d) - len(strings.TrimLeft(string(d), " \t\r\n"))
	return node{from: at, at: at, end: len(strings.TrimRight(string(d), " \t\r\n"))}
}

func (d document) value(n node) gjson.Result { return gjson.Parse(string(d[n.at:n.end])) }

// children are the members of an object, or the elements of an array.
func (d document) children(parent node) (all []node) {
	next := parent.at + 1
	take := func(raw string) int {
		at := next + strings.Index(string(d[next:]), raw)
		next = at + len(raw)
		return at
	}
	if value := d.value(parent); value.IsObject() || value.IsArray() {
		value.ForEach(func(key, child gjson.Result) bool {
			n := node{key: key.Str}
			if value.IsObject() {
				n.from = take(key.Raw)
			}
			n.at = take(child.Raw)
			if value.IsArray() {
				n.from = n.at
			}
			n.end = next
			all = append(all, n)
			return true
		})
	}
	return all
}

// member is the last of that name, which is the one that JSON readers take.
func (d document) member(parent node, key string) (found node, ok bool) {
	for _, child := range d.children(parent) {
		if child.key == key {
			found = child
			ok = true
		}
	}
	return found, ok
}

// indentAt is the indentation of the line that holds the offset.
func (d document) indentAt(at int) string {
	line := string(d[strings.LastIndexByte(string(d[:at]), '\n')+1 : at])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// add appends compact JSON to an array or, under key, to an object, in the
// document's own indentation and line ends.
func (d document) add(parent node, key, compact string) document {
	unit := "  "
	newline := "\n"
	if top := d.children(d.root()); len(top) > 0 && d.indentAt(top[0].from) != "" {
		unit = d.indentAt(top[0].from)
	}
	if strings.Contains(string(d), "\r\n") {
		newline = "\r\n"
	}
	outer := d.indentAt(parent.at)
	var text bytes.Buffer
	text.WriteString("\n" + outer + unit)
	if key != "" {
		text.WriteString(`"` + key + `": `)
	}
	_ = json.Indent(&text, []byte(compact), outer+unit, unit) // the callers' JSON is valid
	entry := document(strings.ReplaceAll(text.String(), "\n", newline))
	if siblings := d.children(parent); len(siblings) > 0 {
		end := siblings[len(siblings)-1].end
		return d[:end] + "," + entry + d[end:]
	}
	return d[:parent.at+1] + entry + document(newline+outer) + d[parent.end-1:]
}

// remove takes out the nth child, as the reverse of add.
func (d document) remove(parent node, n int) document {
	switch all := d.children(parent); {
	case len(all) == 1:
		return d[:parent.at+1] + d[parent.end-1:]
	case n == 0:
		return d[:all[0].from] + d[all[1].from:]
	default:
		return d[:all[n-1].end] + d[all[n].end:]
	}
}
