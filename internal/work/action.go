package work

import "github.com/iterative-works/iw/hooks"

// chooseAction is what runs after setup, or nil.
func (l launcher) chooseAction() (*hooks.Action, error) {
	action := hooks.Action{Prompt: l.opts.Prompt}
	if l.opts.Prompt != nil && !l.opts.NoHooks {
		action.Command = l.cfg.Hooks.Action
	}
	if err := action.Check(); err != nil || action.Command == "" {
		return nil, err
	}
	return &action, nil
}
