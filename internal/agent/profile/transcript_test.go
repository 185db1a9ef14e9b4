package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent/transcript"
)

// written is a transcript of these lines. Each @N stands for a timestamp N seconds into a minute.
func written(t *testing.T, lines string) string {
	for n := range 10 {
		lines = strings.ReplaceAll(lines, fmt.Sprint("@", n), fmt.Sprintf(`"timestamp":"2026-01-01T00:00:0%dZ"`, n))
	}
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	if err := os.WriteFile(path, []byte(lines+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHowATurnStands(t *testing.T) {
	const (
		claudePrompt = `{"type":"user","promptSource":"typed",@2}` + "\n"
		claudeAnswer = `{"type":"assistant","message":{"content":[{"type":"text","text":"new"}]},@3}` + "\n"
		codexPrompt  = `{"type":"event_msg","payload":{"type":"task_started"},@2}` + "\n"
		openPrompt   = `{"type":"begin",@2}` + "\n"
		copilotStart = `{"type":"user.message",@2}` + "\n"
	)
	for _, c := range []struct {
		name, kind, lines string
		want              transcript.Turn
	}{
		{"an answer that was written before its prompt", "claude", claudeAnswer + claudePrompt + `{"type":"system","subtype":"turn_duration",@4}`,
			transcript.Turn{Over: true, Answer: "new"}},
		{"such an answer, with a long line after it", "claude", claudeAnswer + `{"type":"attachment","text":"` + strings.Repeat("x", 100<<10) + `",@3}
{"type":"system","subtype":"turn_duration",@4}` + "\n" + claudePrompt, transcript.Turn{Over: true, Answer: "new"}},
		{"an earlier turn's answer", "claude", strings.Replace(claudeAnswer, "@3", "@1", 1) + claudePrompt, transcript.Turn{}},
		{"a command that stands for a prompt", "claude", `{"type":"system","subtype":"turn_duration",@1}
{"type":"user","message":{"content":"<command-message>init</command-message>"},@2}`, transcript.Turn{}},
		{"a command that only claude itself acts on", "claude", claudePrompt + `{"type":"system","subtype":"turn_duration",@3}
{"type":"user","message":{"content":"<command-name>/compact</command-name>"},@4}`, transcript.Turn{Over: true}},
		{"a skill that the model has loaded", "claude", claudePrompt + claudeAnswer +
			`{"type":"user","isMeta":true,"message":{"content":"<command-message>pdf</command-message>"},@4}`, transcript.Turn{Answer: "new"}},
		{"a sub-agent at work", "claude", claudePrompt + `{"type":"system","subtype":"turn_duration","pendingBackgroundAgentCount":1}`, transcript.Turn{}},
		{"an Esc", "claude", claudePrompt + claudeAnswer + `{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}}
{"type":"system","subtype":"turn_duration"}`, transcript.Turn{Over: true, Stopped: true, Answer: "new"}},
		{"a plan", "codex", codexPrompt + `{"payload":{"item":{"type":"Plan","text":"1. Do it"}}}
{"type":"event_msg","payload":{"type":"task_complete","last_agent_message":"Here it is.\n"}}`, transcript.Turn{Over: true, Answer: "Here it is.\n\n1. Do it"}},
		{"a usage limit", "codex", codexPrompt + `{"payload":{"rate_limits":{"primary":{"used_percent":100,"resets_at":1800000000},"secondary":{"used_percent":9,"resets_at":5}}}}
{"type":"event_msg","payload":{"type":"task_complete","error":{"codex_error_info":"usage_limit_exceeded"}}}`,
			transcript.Turn{Over: true, Failed: true, Final: true, Delay: transcript.Delay{Reason: transcript.UsageLimit, Until: time.Unix(1800000000, 0)}}},
		{"words, and then a tool", "gemini", `{"type":"user","content":[{"text":"hi"}],@2}
{"type":"gemini","content":"Let me look."}
{"type":"gemini","content":"Let me look.","toolCalls":[{"name":"ls","status":"scheduled"}]}`, transcript.Turn{Answer: "Let me look."}},
		{"notes that it stores as the user's messages", "gemini", `{"type":"user","content":[{"text":"hi"},{"text":"<hook_context>x</hook_context>"}],@2}
{"type":"gemini","content":"Hello."}
{"type":"user","content":[{"text":"<session_context>\nx"}],@3}
{"type":"user","content":[{"text":"<hook_context>x</hook_context>"}],@4}
{"type":"user","content":[{"text":"- **Workspace Directories:**\n  - /src/web"}],@5}
{"type":"user","content":[{"text":"I ran the following shell command:\n` + "```" + `sh\nls"}],@6}
{"type":"user","content":[{"text":"User has manually exited Plan Mode. Switching to Default mode."}],@7}`, transcript.Turn{Over: true, Answer: "Hello."}},
		{"a command that stands for a prompt, and then one that does not", "qwen",
			`{"type":"system","subtype":"slash_command","systemPayload":{"sentToModel":true},@2}
{"type":"system","subtype":"slash_command","systemPayload":{"sentToModel":false},@3}`, transcript.Turn{}},
		{"a question", "opencode", openPrompt + `{"type":"ask","text":"rm x"}`, transcript.Turn{Question: "rm x"}},
		{"an answered question", "opencode", openPrompt + `{"type":"ask","text":"rm x"}` + "\n" + `{"type":"reply"}`, transcript.Turn{}},
		{"a retry", "opencode", openPrompt + `{"type":"retry","until":1800000000000}`,
			transcript.Turn{Delay: transcript.Delay{Reason: transcript.Retry, Until: time.Unix(1800000000, 0)}}},
		{"an error, and then the end", "opencode", openPrompt + `{"type":"error"}` + "\n" + `{"type":"end"}`, transcript.Turn{Over: true, Failed: true, Final: true}},
		{"an error that it may recover from", "opencode", openPrompt + `{"opencode":1,"type":"error"}`, transcript.Turn{Over: true, Failed: true}},
		{"an error in version 2, which is the end", "opencode", openPrompt + `{"opencode":2,"type":"error"}`, transcript.Turn{Over: true, Failed: true, Final: true}},
		{"the end, and then its usage", "opencode", openPrompt + `{"type":"end"}` + "\n" + `{"type":"usage"}`, transcript.Turn{Over: true, Final: true}},
		{"a sub-agent's answer", "copilot", copilotStart + `{"type":"assistant.message","agentId":"a","data":{"content":"mine","toolRequests":[]}}`, transcript.Turn{}},
		{"a rate limit", "copilot", copilotStart + `{"type":"session.error","data":{"errorType":"rate_limit"}}`,
			transcript.Turn{Over: true, Failed: true, Delay: transcript.Delay{Reason: transcript.UsageLimit}}},
		{"a thought, and an error of a side request", "qwen", `{"type":"user",@2}
{"type":"assistant","message":{"parts":[{"text":"hm","thought":true},{"text":"done"}]}}
{"systemPayload":{"uiEvent":{"prompt_id":"suggestion","error_message":"429"}}}`, transcript.Turn{Over: true, Answer: "done"}},
		{"an error, and then an answer", "pi", `{"type":"message","message":{"role":"user"},@2}
{"type":"message","message":{"role":"assistant","stopReason":"error"}}
{"type":"message","message":{"role":"assistant","stopReason":"stop","content":[{"type":"text","text":"done"}]}}`, transcript.Turn{Over: true, Answer: "done"}},
	} {
		c.want.Began = time.Date(2026, 1, 1, 0, 0, 2, 0, time.UTC)
		if got := Catalog(nil).Of(c.kind).Transcript.LastTurn(written(t, c.lines)); got != c.want {
			t.Errorf("%s in %s: got %+v", c.name, c.kind, got)
		}
	}
}

func TestEachMessageIsCountedOnce(t *testing.T) {
	for kind, lines := range map[string]string{
		"claude": `{"message":{"id":"a","usage":{"input_tokens":4,"cache_read_input_tokens":6,"output_tokens":1}}}
{"message":{"id":"a","usage":{"input_tokens":4,"cache_read_input_tokens":6,"output_tokens":2}}}
{"message":{"id":"b","usage":{"input_tokens":20,"output_tokens":3}}}`,
		"codex": `{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":10,"output_tokens":2}}}}
{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":30,"output_tokens":5}}}}`,
		"opencode": `{"tokens":{"input":5,"output":1,"reasoning":1,"cache":{"read":10,"write":0}}}
{"tokens":{"input":15,"output":3}}`,
	} {
		rules := Catalog(nil).Of(kind).Transcript
		// The first count ends in the middle of a line.
		earlier := written(t, lines)
		if err := os.Truncate(earlier, int64(len(lines)-9)); err != nil {
			t.Fatal(err)
		}
		if got := rules.Count(written(t, lines), rules.Count(earlier, transcript.Tally{})).Tokens(); got != (transcript.Tokens{Input: 30, Output: 5}) {
			t.Errorf("%s: got %+v", kind, got)
		}
	}
}

func TestAFIFOAmongTheFilesIsPassedOver(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	rules := claude().Transcript
	var fifo string
	for _, name := range []string{"sessions/1.json", "projects/app/a.jsonl"} {
		fifo = filepath.Join(os.Getenv("CLAUDE_CONFIG_DIR"), name)
		if os.MkdirAll(filepath.Dir(fifo), 0o700) != nil || syscall.Mkfifo(fifo, 0o600) != nil {
			t.Fatal("cannot make " + fifo)
		}
	}
	files := new(transcript.Finder).Find(rules, transcript.Search{Globs: rules.Globs(""), Dir: "/app", Everywhere: true})
	if len(files) > 0 || len(rules.Statuses(rules.Globs(""))) > 0 || rules.LastTurn(fifo) != (transcript.Turn{}) || rules.Count(fifo, transcript.Tally{}).Offset > 0 {
		t.Errorf("found %v", files)
	}
}
