package jira

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
)

// textOf makes Markdown of Atlassian's document format, as far as it matters to a reader.
func textOf(document gjson.Result) string { return strings.TrimSpace(apiclient.Text(render(document))) }

func render(node gjson.Result) string {
	children := apiclient.Map(node.Get("content").Array(), render)
	switch node.Get("type").String() {
	case "text":
		return marked(node)
	case "hardBreak":
		return "\n"
	case "paragraph":
		return strings.Join(children, "")
	case "heading":
		return strings.Repeat("#", int(min(max(node.Get("attrs.level").Int(), 1), 6))) + " " + strings.Join(children, "")
	case "codeBlock":
		return "```" + node.Get("attrs.language").String() + "\n" + strings.Join(children, "") + "\n```"
	case "blockquote":
		return apiclient.Quote(strings.Join(children, "\n\n"))
	case "taskList":
		return taskList(node, children)
	case "bulletList", "decisionList":
		return listOf(children, func(int) string { return "- " })
	case "orderedList":
		return listOf(children, func(i int) string { return strconv.Itoa(i+1) + ". " })
	case "taskItem", "blockTaskItem":
		if node.Get("attrs.state").String() == "DONE" {
			return "- [x] " + strings.Join(children, "")
		}
		return "- [ ] " + strings.Join(children, "")
	case "decisionItem", "caption":
		return strings.Join(children, "")
	case "date":
		return time.UnixMilli(node.Get("attrs.timestamp").Int()).UTC().Format(time.DateOnly)
	case "media", "mediaInline":
		return "[attachment: " + cmp.Or(node.Get("attrs.alt").String(), node.Get("attrs.url").String(), "unnamed") + "]"
	case "expand", "nestedExpand":
		return "<details><summary>" + node.Get("attrs.title").String() + "</summary>\n\n" + strings.Join(children, "\n\n") + "\n\n</details>"
	case "rule":
		return "---"
	case "listItem", "table":
		return strings.Join(children, "\n")
	case "tableRow":
		return strings.Join(children, " | ")
	}
	// Mentions, emoji and cards carry their text in an attribute.
	return cmp.Or(strings.Join(children, "\n\n"), node.Get("attrs.text").String(), node.Get("attrs.url").String(), node.Get("attrs.shortName").String())
}

// taskList indents the lists among its items, which are the subtasks of the item before.
func taskList(list gjson.Result, items []string) string {
	for i, item := range list.Get("content").Array() {
		if item.Get("type").String() == "taskList" {
			items[i] = "  " + items[i]
		}
		items[i] = strings.ReplaceAll(items[i], "\n", "\n  ")
	}
	return strings.Join(items, "\n")
}

func marked(node gjson.Result) string {
	text := node.Get("text").String()
	if node.Get(`marks.#(type=="code")`).Exists() {
		text = "`" + text + "`"
	}
	if link := node.Get(`marks.#(type=="link").attrs.href`).String(); link != "" && link != text {
		text = "[" + text + "](" + link + ")"
	}
	if node.Get(`marks.#(type=="strike")`).Exists() {
		text = "~~" + text + "~~"
	}
	return text
}

func listOf(items []string, bullet func(int) string) string {
	for i, item := range items {
		items[i] = bullet(i) + strings.ReplaceAll(item, "\n", "\n  ")
	}
	return strings.Join(items, "\n")
}

// documentOf keeps the paragraphs and line breaks of text.
func documentOf(text string) apiclient.Object {
	var paragraphs []apiclient.Object
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		content := []apiclient.Object{}
		for i, line := range strings.Split(paragraph, "\n") {
			if i > 0 {
				content = append(content, apiclient.Object{"type": "hardBreak"})
			}
			if line != "" { // Jira refuses an empty text
				content = append(content, apiclient.Object{"type": "text", "text": line})
			}
		}
		paragraphs = append(paragraphs, apiclient.Object{"type": "paragraph", "content": content})
	}
	return apiclient.Object{"type": "doc", "version": 1, "content": paragraphs}
}
