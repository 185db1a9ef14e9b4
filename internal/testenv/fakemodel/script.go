package fakemodel

import (
	"fmt"
	"slices"
	"strings"
)

// Script is a word in a message that picks the reply. A message without one is
// answered with Echo of itself.
type Script = string

// The scripts. Hold and Delegate go together with the others.
const (
	// Run calls the shell tool with a command that needs permission, and makes RanFile.
	Run Script = "+run"
	// Ask calls the agent's tool for questions to the user, with two choices.
	Ask Script = "+ask"
	// Long answers with LongAnswer.
	Long Script = "+long"
	// Fail answers with HTTP 400 and Refusal.
	Fail Script = "+fail"
	// Hold keeps the reply back until Release.
	Hold Script = "+hold"
	// Delegate hands the rest of the message to a sub-agent.
	Delegate Script = "+delegate"
)

// What the scripts produce.
const (
	RanFile   = "ran.txt"
	Refusal   = "The scripted model refuses."
	AfterTool = "The tool is done."
)

// Echo is the answer to a plain message.
func Echo(message string) string {
	words := strings.Fields(message)
	return "You said: " + strings.Join(words[:min(len(words), 6)], " ")
}

// LongAnswer has more lines than any screen.
func LongAnswer() string {
	lines := make([]string, 120)
	for n := range lines {
		lines[n] = fmt.Sprintf("- line %d of the long answer", n+1)
	}
	return strings.Join(lines, "\n")
}

// reply is text, or else a call of a tool.
type reply struct {
	text          string
	tool          string
	arguments     object
	held, refused bool
}

func (r Request) reply() reply {
	message := r.Newest()
	if len(r.Tools) == 0 {
		return reply{text: `{"title":"Scripted"}`}
	}
	if r.AfterTool {
		return reply{text: AfterTool}
	}
	if _, task, found := strings.Cut(message, Delegate); found {
		return r.call(delegations("Sub-task" + task))
	}
	answer := reply{text: Echo(message)}
	switch {
	case strings.Contains(message, Run):
		answer = r.call(commands())
	case strings.Contains(message, Ask):
		answer = r.call(questions())
	case strings.Contains(message, Long):
		answer.text = LongAnswer()
	}
	answer.held = strings.Contains(message, Hold)
	answer.refused = strings.Contains(message, Fail)
	return answer
}

// call uses the first tool on offer for which there are arguments.
func (r Request) call(arguments map[string]object) reply {
	n := slices.IndexFunc(r.Tools, func(tool string) bool { return arguments[tool] != nil })
	if n < 0 {
		return reply{text: "No such tool is on offer."}
	}
	return reply{tool: r.Tools[n], arguments: arguments[r.Tools[n]]}
}

func commands() map[string]object {
	const command = "touch " + RanFile
	described := object{"command": command, "description": "Make a file"}
	return map[string]object{
		"Bash": described, "bash": described, "run_shell_command": described,
		"exec_command": {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Make a file?"},
	}
}

func questions() map[string]object {
	options := []object{{"label": "Drop it", "description": "Lose the rows"}, {"label": "Keep it", "description": "Change nothing"}}
	with := func(name string, value any) object {
		return object{"questions": []object{{"question": "What about the table?", "header": "Table", "options": options, name: value}}}
	}
	return map[string]object{
		"AskUserQuestion": with("multiSelect", false), "question": with("multiple", false),
		"ask_user": with("type", "choice"), "request_user_input": with("id", "table"),
	}
}

func delegations(task string) map[string]object {
	return map[string]object{
		"Agent":        {"description": "Sub-task", "prompt": task, "subagent_type": "general-purpose"},
		"task":         {"description": "Sub-task", "prompt": task, "subagent_type": "general"},
		"spawn_agent":  {"message": task},
		"invoke_agent": {"agent_name": "generalist", "prompt": task},
	}
}
