package hocon

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// show writes a value as HOCON in one fixed form.
func show(v *Value) string {
	var parts []string
	switch v.Kind {
	case Null:
		return "null"
	case Text:
		return Quoted(v.Text)
	case List:
		for _, item := range v.Items {
			parts = append(parts, show(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	default:
		for _, f := range v.Fields {
			parts = append(parts, Quote(f.Name)+":"+show(f.Value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
}

var accepted = []struct{ text, want string }{
	{"", `{}`},
	{"# only\n// comments", `{}`},
	{`{"a": 1, "b": [true, null], "c": {}}`, `{a:"1",b:["true",null],c:{}}`},
	{"a = 1\nb: 2,\nc { d = 3, }", `{a:"1",b:"2",c:{d:"3"}}`},
	{"a = my.site  v2   // why", `{a:"my.site  v2"}`},
	{"a = 007, b = 1e+3, c = -1.50", `{a:"007",b:"1e+3",c:"-1.50"}`},
	{`a = x "y z"w, b = null x, c = "null"`, `{a:"x y zw",b:"null x",c:"null"}`},
	{"a = origin/main#c", `{a:"origin/main"}`},
	{`a = "#x //y ${z}"`, `{a:"#x //y ${z}"}`},
	{`a = "\u00e9\ud83d\ude00\n\\\"\/` + "\t\"", `{a:"é😀\u000a\\\"/\u0009"}`},
	{"a = \"\"\"x\\n\n${y} \"z\"\"\"\"", `{a:"x\\n\u000a${y} \"z\""}`},
	{`a = """""", b = ""`, `{a:"",b:""}`},
	{`a.b.c = 1, a."b.c" = 2, a b = 3, ""."" = 4`, `{a:{b:{c:"1"},"b.c":"2"},"a b":"3","":{"":"4"}}`},
	{"a { x = 1, y = 1 }\nb = 0\na { y = 2 }", `{a:{x:"1",y:"2"},b:"0"}`},
	{"a { x = 1 }\na = null\na { y = 2 }", `{a:{y:"2"}}`},
	{"a = [1]\na = [2]", `{a:["2"]}`},
	{"a = [1] [2], b = {x = 1} {y = 2}", `{a:["1","2"],b:{x:"1",y:"2"}}`},
	{"a = [\n 1 # c\n\n 2\n , 3,\n]", `{a:["1","2","3"]}`},
	{"a =\n  1\nb\n{ c = 2 }", `{a:"1",b:{c:"2"}}`},
	{`include = 1, includes { "include" = 2 }`, `{include:"1",includes:{include:"2"}}`},
	{"a\u00a0=\u00a0žluť # caf\xe9", `{a:"žluť"}`},
}

func TestParse(t *testing.T) {
	for _, c := range accepted {
		if v, err := Parse(c.text); err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := show(v); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

var refused = []struct {
	text  string
	line  int
	cause string
}{
	{"a = 1\ninclude \"x.conf\"", 2, "include is not supported"},
	{`a { include required(file("x")) }`, 1, "include is not supported"},
	{"a = \"\"\"\n\n\"\"\"\nb = ${HOME}", 4, "substitutions"},
	{"a = x ${?B}", 1, "substitutions"},
	{"a = [1, ${b}]", 1, "substitutions"},
	{"${a} = 1", 1, "substitutions"},
	{"a += 1", 1, "+="},
	{"\na {\n b = 1\n", 2, "never closed"},
	{"a = [1,\n2", 1, "never closed"},
	{"a = \"\"\"x\n\n", 1, "never closed"},
	{"a = \"x\nb = \"y\"", 1, "not closed on its line"},
	{`a = "\d"`, 1, "bad escape"},
	{"a = 1\n}", 2, "expected a key"},
	{"a = 1,, b = 2", 1, "expected a key"},
	{"a = [1,,2]", 1, "expected a value"},
	{"a =\nb = 2", 1, `"a" has no value`},
	{"a = \n\nb { c = 2 }", 1, `"a" has no value`},
	{"a { b = }", 1, `"b" has no value`},
	{"a =\n", 1, `"a" has no value`},
	{"a\nb = 1", 1, `after the key "a"`},
	{"a = https://x", 1, `found ":"`},
	{"a = echo $X", 1, `found "$"`},
	{"a { b = [1 }", 1, "never closed"},
	{"a {\n  b = [\n    1\n}", 2, "never closed"},
	{"a = 1 b = 2", 1, "a comma or a new line"},
	{"a = x [1]", 1, "cannot be joined"},
	{"a..b = 1", 1, "empty part"},
	{"a. = 1", 1, "empty part"},
	{"{a = 1} b = 2", 1, "the end of the file"},
	{"[1]", 1, "expected a key"},
	{"\na = caf\xe9", 2, "not UTF-8"},
	{"a = \"caf\xe9\"", 1, "not UTF-8"},
	{"a\x00 \x00=\x00", 1, "not UTF-8"},
	{"a = " + strings.Repeat("[", 65), 1, "deeper than 64"},
	{strings.Repeat("a{", 65), 1, "deeper than 64"},
	{strings.Repeat("a.", 65) + "a = 1", 1, "deeper than 64"},
}

func TestRefusalsNameLineAndCause(t *testing.T) {
	for _, c := range refused {
		_, err := Parse(c.text)
		if e, ok := errors.AsType[*Error](err); !ok || e.Line != c.line || !strings.Contains(e.Cause, c.cause) || e.Hint == "" {
			t.Errorf("%.40q: got %v, want line %d: %s", c.text, err, c.line, c.cause)
		}
	}
}

func TestLargeAndDeepWithinLimits(t *testing.T) {
	var keys strings.Builder
	for i := range 30000 {
		keys.WriteString("a.k" + strconv.Itoa(i) + "=1\n")
	}
	deepest := strings.Repeat("a{", 64) + strings.Repeat("}", 64)
	for _, text := range []string{keys.String(), deepest, "a=" + strings.Repeat("x ", 100000)} {
		if _, err := Parse(text); err != nil {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}

func TestSpansCoverEachDefinition(t *testing.T) {
	const text = "a { x = 1 }  # c\nb = 2\na.y = \"3\" , c = 4"
	v, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range v.Field("a").Spans {
		got = append(got, text[s.Start:s.End])
	}
	if want := `a { x = 1 }|a.y = "3"`; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

// FuzzParse checks that any bytes give either an error with a true line, or a
// value that survives being written and read again.
func FuzzParse(f *testing.F) {
	for _, c := range accepted {
		f.Add([]byte(c.text))
	}
	for _, c := range refused {
		f.Add([]byte(c.text))
	}
	f.Add([]byte("\xff\xfea\x00=\x001\x00\r\x00\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Decode(data)
		if err != nil {
			return
		}
		v, err := Parse(text)
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 || e.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("bad error: %v", err)
			}
			return
		}
		if again, err := Parse(show(v)); err != nil || show(again) != show(v) {
			t.Fatalf("%s does not read back: %v", show(v), err)
		}
		if !utf8.ValidString(text) {
			return
		}
		if again, err := Parse("a = " + Quote(text)); err != nil || again.Field("a").Value.Text != text {
			t.Fatalf("%s does not read back: %v", Quote(text), err)
		}
	})
}
