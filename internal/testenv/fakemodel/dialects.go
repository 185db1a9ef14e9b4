package fakemodel

import (
	"strings"

	"github.com/tidwall/gjson"
)

// dialect turns a reply into the events of one API's stream: those that carry it, and those that end it.
type dialect func(r reply, id string) (start, end []object)

func dialectOf(path string) dialect {
	switch {
	case strings.Contains(path, "/messages"):
		return messages
	case strings.Contains(path, "/responses"):
		return responses
	case strings.Contains(path, "/chat/"):
		return chat
	}
	return gemini
}

// unstreamed answers the requests that are no turn, and is nil for the others.
func unstreamed(path string, body gjson.Result) object {
	switch {
	case strings.HasSuffix(path, "count_tokens") || strings.HasSuffix(path, ":countTokens"):
		return object{"input_tokens": 1, "totalTokens": 1}
	case strings.HasSuffix(path, ":generateContent"):
		return geminiEnd(object{"text": `{"next_speaker":"user"}`})
	case strings.HasSuffix(path, "/messages") && !body.Get("stream").Bool() && !body.Get("tools.0").Exists():
		return message("side", []object{{"type": "text", "text": "Yes"}})
	}
	return nil
}

func message(id string, content []object) object {
	return object{
		"type": "message", "id": "msg_" + id, "role": "assistant", "model": "scripted",
		"content": content, "usage": object{"input_tokens": InputTokens, "output_tokens": 1},
	}
}

func messages(r reply, id string) (start, end []object) {
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": r.text}
	reason := "end_turn"
	if r.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": r.tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(r.arguments)}
		reason = "tool_use"
	}
	return []object{
			{"type": "message_start", "message": message(id, []object{})},
			{"type": "content_block_start", "index": 0, "content_block": block},
			{"type": "content_block_delta", "index": 0, "delta": delta},
		}, []object{
			{"type": "content_block_stop", "index": 0},
			{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": object{"output_tokens": OutputTokens}},
			{"type": "message_stop"},
		}
}

func responses(r reply, id string) (start, end []object) {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}}
	if r.tool != "" {
		item = object{"type": "function_call", "call_id": "call_" + id, "name": r.tool, "arguments": encode(r.arguments)}
	}
	if r.tool == "spawn_agent" {
		item["namespace"] = "multi_agent_v1"
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	response := object{"id": "resp_" + id, "usage": usage}
	start = []object{{"type": "response.created", "response": response}}
	if r.tool == "" {
		start = append(start,
			object{"type": "response.output_item.added", "item": object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{}}},
			object{"type": "response.output_text.delta", "delta": r.text})
	}
	return start, []object{
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": response},
	}
}

func chat(r reply, id string) (start, end []object) {
	delta := object{"role": "assistant", "content": r.text}
	reason := "stop"
	if r.tool != "" {
		function := object{"name": r.tool, "arguments": encode(r.arguments)}
		delta["tool_calls"] = []object{{"index": 0, "id": "call_" + id, "type": "function", "function": function}}
		reason = "tool_calls"
	}
	chunk := func(delta object, reason, usage any) []object {
		choices := []object{{"index": 0, "delta": delta, "finish_reason": reason}}
		return []object{{"id": id, "object": "chat.completion.chunk", "choices": choices, "usage": usage}}
	}
	usage := object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	return chunk(delta, nil, nil), chunk(object{}, reason, usage)
}

func gemini(r reply, _ string) (start, end []object) {
	if r.tool != "" {
		return nil, []object{geminiEnd(object{"functionCall": object{"name": r.tool, "args": r.arguments}})}
	}
	content := object{"role": "model", "parts": []object{{"text": r.text}}}
	return []object{{"candidates": []object{{"content": content}}}}, []object{geminiEnd(object{"text": ""})}
}

func geminiEnd(part object) object {
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens},
	}
}
