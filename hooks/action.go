package hooks

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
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

func (s Site) actionFile() store.File[storedAction] {
	return store.File[storedAction]{Path: s.path("action.json"), Version: formatVersion}
}

func fitsVariable(prompt []byte) bool {
	return len(prompt) <= maxInlinePrompt && !bytes.Contains(prompt, []byte{0})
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

// Queue stores the action, in place of one that is waiting. If a setup is
// running, its launcher will take the action, and taken is true; otherwise the
// caller posts a job in MainSlot.
func (s Site) Queue(ctx context.Context, action Action) (taken bool, err error) {
	err = s.locked(ctx, MainSlot, func() error {
		stored := storedAction{Action: action}
		if action.Prompt != nil {
			stored.PromptFile = s.path("prompts", strings.ToLower(rand.Text()[:8])+".txt")
			if err := store.WriteAtomic(stored.PromptFile, action.Prompt, 0o600); err != nil {
				return err
			}
		}
		taken = s.Setup().State == SetupRunning
		return s.actionFile().Write(stored)
	})
	return taken, err
}

// Queued reports whether an action is waiting to start.
func (s Site) Queued() bool { return paths.Exists(s.actionFile().Path) }

func (a storedAction) promptEnv() ([]string, error) {
	if a.PromptFile == "" {
		return nil, nil
	}
	prompt, err := os.ReadFile(a.PromptFile)
	env := []string{"IW_PROMPT_FILE=" + a.PromptFile}
	if fitsVariable(prompt) {
		env = append(env, "IW_PROMPT="+string(prompt))
	}
	return env, err
}
