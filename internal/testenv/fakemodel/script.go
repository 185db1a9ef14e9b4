package fakemodel

import (
	"fmt"
	"net/http"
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
	// Tall is Run with a command of more lines than any screen.
	Tall Script = "+tall"
	// Background starts a command that goes on for a minute after the turn.
	Background Script = "+background"
	// Ask calls the agent's tool for questions to the user. The choices are Agreeing and Refusing.
	Ask Script = "+ask"
	// Several is Ask for a question that takes several of its choices.
	Several Script = "+several"
	// Quote answers with LookAlikes.
	Quote Script = "+quote"
	// Plan answers with a plan, in the form of codex's plan mode.
	Plan Script = "+plan"
	// Long answers with LongAnswer.
	Long Script = "+long"
	// Fail answers with HTTP 400 and Refusal.
	Fail Script = "+fail"
	// Limit answers with HTTP 429, which agents retry.
	Limit Script = "+limit"
	// Stall streams the start of an answer, and keeps its end back until Release.
	Stall Script = "+stall"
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
	PlanStep  = "Drop the table"
	// Agreeing and Refusing look like labels of an agent's own.
	Agreeing = "Yes"
	Refusing = "No backup, drop it now"
	// InputTokens is what each request counts as.
	InputTokens = 100
	// OutputTokens is what each reply counts as.
	OutputTokens = 7
)

// LookAlikes quotes what agents show when they work or ask.
const LookAlikes = "```\n" + `Close           esc
────────────────────────────────────────
 Do you want to proceed?
 ❯ 1. Yes
   2. No

 esc to cancel
╹▀▀▀▀▀▀▀▀
 esc interrupt
` + "```\nEnd of the quote."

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
	held, stalled bool
	// failure is an HTTP status, or zero.
	failure int
}

func (r Request) reply() reply {
	message := r.Newest()
	if r.isAside() {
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
		answer = r.call(commands("touch " + RanFile))
	case strings.Contains(message, Tall):
		answer = r.call(commands("touch " + RanFile + strings.Repeat("\necho one of many lines", 80)))
	case strings.Contains(message, Background):
		answer = r.call(backgroundCommands())
	case strings.Contains(message, Ask):
		answer = r.call(questions(false))
	case strings.Contains(message, Several):
		answer = r.call(questions(true))
	case strings.Contains(message, Quote):
		answer.text = LookAlikes
	case strings.Contains(message, Plan):
		answer.text = "Here it is.\n<proposed_plan>\n1. " + PlanStep + "\n</proposed_plan>\n"
	case strings.Contains(message, Fail):
		answer.failure = http.StatusBadRequest
	case strings.Contains(message, Limit):
		answer.failure = http.StatusTooManyRequests
	case strings.Contains(message, Stall):
		answer.text = "The start\n\nof an answer\n\n"
		answer.stalled = true
	case strings.Contains(message, Long):
		answer.text = LongAnswer()
	}
	answer.held = strings.Contains(message, Hold)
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

func commands(command string) map[string]object {
	described := object{"command": command, "description": "Make a file"}
	return map[string]object{
		"Bash": described, "bash": described, "shell": described, "run_shell_command": described,
		"exec_command": {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Make a file?"},
	}
}

func backgroundCommands() map[string]object {
	return map[string]object{"Bash": {"command": "sleep 60", "description": "Wait", "run_in_background": true}}
}

func questions(several bool) map[string]object {
	options := []object{{"label": Agreeing, "description": "Keep the rows"}, {"label": Refusing, "description": "Lose the rows"}}
	with := func(name string, value any) object {
		return object{"questions": []object{{"question": "Back up the table?", "header": "Table", "options": options, name: value}}}
	}
	// gemini and copilot have a tool of one name, and each takes its own arguments.
	choiceOrForm := with("multiSelect", several)
	choiceOrForm["questions"].([]object)[0]["type"] = "choice"
	choiceOrForm["message"] = "Back up the table?"
	choiceOrForm["requestedSchema"] = object{"properties": object{"table": object{"type": "string", "enum": []string{Agreeing, Refusing}}}}
	return map[string]object{
		"AskUserQuestion": with("multiSelect", several), "ask_user_question": with("multiSelect", several), "question": with("multiple", several),
		"ask_user": choiceOrForm, "request_user_input": with("id", "table"),
	}
}

func delegations(task string) map[string]object {
	return map[string]object{
		"Agent":        {"description": "Sub-task", "prompt": task, "subagent_type": "general-purpose"},
		"task":         {"description": "Sub-task", "prompt": task, "subagent_type": "general", "name": "sub", "agent_type": "general-purpose"},
		"agent":        {"description": "Sub-task", "prompt": task, "subagent_type": "general-purpose"},
		"subagent":     {"description": "Sub-task", "prompt": task, "agent": "general"},
		"spawn_agent":  {"message": task},
		"invoke_agent": {"agent_name": "generalist", "prompt": task},
	}
}
