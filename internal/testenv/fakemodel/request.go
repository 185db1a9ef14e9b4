package fakemodel

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Request is what an agent sent, in no dialect.
type Request struct {
	// Messages are the user's in this conversation, oldest first.
	Messages []string
	// Results are those of its tools, as the dialect encodes them.
	Results []string
	// AfterTool is set when the request ends with a tool's result.
	AfterTool bool
	// Tools are on offer. A side request, as for a title, has none.
	Tools []string
	// Raw is the whole body, in the agent's dialect.
	Raw string
}

// Newest is the user's last message.
func (r Request) Newest() string {
	if len(r.Messages) == 0 {
		return ""
	}
	return r.Messages[len(r.Messages)-1]
}

// isAside reports whether the agent asks for itself, as for a title or a suggested next message.
func (r Request) isAside() bool {
	return len(r.Tools) == 0 || strings.HasPrefix(r.Newest(), "[SUGGESTION MODE") || strings.HasPrefix(r.Newest(), "Managed memory")
}

// injected matches what agents add to a conversation in the user's name.
var injected = regexp.MustCompile(`^\s*<(system-reminder|environment_context|session_context|turn_aborted)>`)

// leadingReminder matches what qwen puts ahead of the user's own words, in the same part.
var leadingReminder = regexp.MustCompile(`(?s)\A\s*<system-reminder>.*</system-reminder>\s*`)

// decoration matches what claude puts around a long paste, and copilot before each message.
var decoration = regexp.MustCompile(`</?pasted_content[^>]*>|<current_datetime>.*</current_datetime>`)

func parseRequest(body gjson.Result) Request {
	r := Request{Raw: body.Raw}
	for _, entry := range body.Get("[messages,contents,input]|@flatten").Array() {
		role := entry.Get("role").Str
		if role == "tool" || strings.HasSuffix(entry.Get("type").Str, "call_output") {
			r.AfterTool = true
			r.Results = append(r.Results, entry.Get("[content,output]").Raw)
		} else if role == "user" {
			r.addParts(entry.Get("[content,parts]|@flatten").Array())
		}
	}
	for _, name := range body.Get("tools.@dig:name").Array() {
		if name.Type == gjson.String {
			r.Tools = append(r.Tools, name.Str)
		}
	}
	return r
}

func (r *Request) addParts(parts []gjson.Result) {
	for _, part := range parts {
		text := part.Str + part.Get("text").Str
		own := leadingReminder.ReplaceAllString(text, "")
		switch {
		case part.Get("type").Str == "tool_result" || part.Get("functionResponse").Exists():
			r.AfterTool = true
			r.Results = append(r.Results, part.Raw)
		case injected.MatchString(text) && strings.Contains(text, "task-notification"):
			r.AfterTool = true
		case own != "" && !injected.MatchString(own):
			r.Messages = append(r.Messages, strings.TrimSpace(decoration.ReplaceAllString(own, "")))
			r.AfterTool = false
		}
	}
}
