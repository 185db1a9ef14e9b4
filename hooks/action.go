package hooks

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

const codeBadPrompt fault.Code = "invalid_prompt"

const (
	// MaxPrompt is the most bytes that IW_PROMPT_FILE holds.
	MaxPrompt = 10 << 20
	// maxInlinePrompt stays below the 131,071 bytes that Linux allows one variable.
	maxInlinePrompt = 100 << 10
)

// Action is what runs in the workspace once setup has succeeded.
type Action struct {
	Command string `json:"command"`
	// Agent is the name of the coding agent that Command starts, if it does.
	Agent string `json:"agent,omitempty"`
	// Wrapper is a program and arguments that go before sh -c.
	Wrapper []string `json:"wrapper,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Prompt is nil when none was given.
	Prompt []byte `json:"-"`
}

// storedAction keeps the prompt in a file, since JSON cannot hold every byte.
type storedAction struct {
	Action
	PromptFile string `json:"promptFile,omitempty"`
}

func fitsVariable(prompt []byte) bool {
	return len(prompt) <= maxInlinePrompt && !bytes.Contains(prompt, []byte{0})
}

// RefuseUTF16 fails for a prompt or a message in UTF-16. That starts with a byte order
// mark, or else has a zero beside each of its first Latin letters.
func RefuseUTF16(text []byte) error {
	marked := bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff})
	zerosFrom := func(first int) bool {
		return len(text) >= 6 && text[1-first] != 0 && text[first] == 0 && text[first+2] == 0 && text[first+4] == 0
	}
	if !marked && !zerosFrom(0) && !zerosFrom(1) {
		return nil
	}
	return fault.New(codeBadPrompt, "The text is in UTF-16, and agents read UTF-8").
		WithHint("Save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8 FILE")
}

// Check refuses a prompt that would not reach the command whole.
func (a Action) Check() error {
	if len(a.Prompt) > MaxPrompt {
		return fault.New(codeBadPrompt, "The prompt is larger than 10 MB").
			WithHint("Put the text in a file, and name that file in a short prompt")
	}
	readsVariable := strings.Contains(a.Command, "IW_PROMPT") && !strings.Contains(a.Command, "IW_PROMPT_FILE")
	if readsVariable && !fitsVariable(a.Prompt) {
		return fault.New(codeBadPrompt, "The action reads IW_PROMPT, which holds at most 100 KB and no NUL byte; this prompt does not fit").
			WithHint(`Have the action read "$IW_PROMPT_FILE", or name a file in a shorter prompt`)
	}
	return nil
}

// load is the action with its prompt.
func (a storedAction) load() (action Action, err error) {
	action = a.Action
	if a.PromptFile != "" {
		action.Prompt, err = os.ReadFile(a.PromptFile)
	}
	return action, err
}

func (a storedAction) promptEnv() ([]string, error) {
	if a.PromptFile == "" {
		return nil, nil
	}
	action, err := a.load()
	env := []string{"IW_PROMPT_FILE=" + a.PromptFile}
	if fitsVariable(action.Prompt) {
		env = append(env, "IW_PROMPT="+string(action.Prompt))
	}
	return env, err
}

// command is the action as it runs in the job's folder, inside its wrapper.
func (a storedAction) command(ctx context.Context, job Job) (run.Cmd, error) {
	prompt, err := a.promptEnv()
	if err != nil {
		return run.Cmd{}, err
	}
	cmd := shell(ctx, job.Ref.Dir, a.Command, slices.Concat(job.Env, prompt, a.Env))
	if len(a.Wrapper) > 0 {
		wrapper := renew(a.Wrapper, job.Backend)
		cmd.Args = slices.Concat(wrapper[1:], []string{cmd.Name}, cmd.Args)
		cmd.Name = wrapper[0]
	}
	return cmd, nil
}

// renew brings a wrapper that is iw itself up to date. While the action waited, an
// upgrade may have moved iw, and the workspace may have moved to another backend.
func renew(wrapper []string, backend string) []string {
	if len(wrapper) < 2 || !strings.HasPrefix(wrapper[1], "__") {
		return wrapper
	}
	self, err := os.Executable()
	if err != nil || !paths.Exists(self) {
		self = "iw"
	}
	renewed := slices.Clone(wrapper)
	for i, word := range wrapper {
		switch {
		case word == wrapper[0]:
			renewed[i] = self
		case strings.HasPrefix(word, "--backend=") && backend != "":
			renewed[i] = "--backend=" + backend
		}
	}
	return renewed
}
