package git

import (
	"reflect"
	"testing"
)

func TestParseStatus(t *testing.T) {
	got := parseStatus("# branch.oid abc\x00# branch.head main\x00" +
		"1 .M N... 100644 100644 100644 a a two words\x00" +
		"u UU N... 100644 100644 100644 100644 a b c both\x00? new\nline\x00")
	want := Status{Head: "abc", Files: []Change{{" M", "two words", false}, {"UU", "both", true}, {"??", "new\nline", false}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if unborn := parseStatus("# branch.oid (initial)\x00"); unborn.Head != "" {
		t.Errorf("got %+v", unborn)
	}
}
