package jira

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestADocumentKeepsItsMeaning(t *testing.T) {
	node := func(kind, attrs string, children ...string) string {
		return fmt.Sprintf(`{"type": %q, "attrs": {%s}, "content": [%s]}`, kind, attrs, strings.Join(children, ","))
	}
	text := func(words string) string { return fmt.Sprintf(`{"type": "text", "text": %q}`, words) }
	task := func(state, words string) string { return node("taskItem", `"state": "`+state+`"`, text(words)) }
	for want, document := range map[string]string{
		"~~Drop it~~ Keep it": node("paragraph", "", `{"type": "text", "text": "Drop it", "marks": [{"type": "strike"}]}`, text(" Keep it")),
		"- [x] One\n  - [ ] Two\n  - [x] Three\n- [ ] Four": node("taskList", "",
			task("DONE", "One"), node("taskList", "", task("TODO", "Two"), task("DONE", "Three")), task("TODO", "Four")),
		"By 2026-03-01":           node("paragraph", "", text("By "), node("date", `"timestamp": "1772323200000"`)),
		"[attachment: crash.png]": node("mediaSingle", "", node("media", `"type": "file", "alt": "crash.png"`)),
		"<details><summary>Out of scope</summary>\n\nRefunds\n\n</details>": node("expand", `"title": "Out of scope"`, node("paragraph", "", text("Refunds"))),
	} {
		if got := textOf(gjson.Parse(node("doc", "", document))); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
