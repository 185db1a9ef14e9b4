// Package fault is the error that iw shows to people and to scripts: a stable
// code, the cause, and the next step.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
)

// Code names a kind of failure in JSON output. Codes are snake_case, never
// change, and are each listed in docs/scripting.md.
type Code string

// Codes that more than one package raises. The rest stand beside their cause.
const (
	Failed      Code = "failed"
	Usage       Code = "usage"
	Interrupted Code = "interrupted"
)

// Error is a failure with a next step.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Exit is the process's exit code. Zero stands for the usual 1.
	Exit  int `json:"-"`
	cause error
}

// New formats the message as fmt.Errorf does, %w included.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: err}
}

// WithHint sets the next step, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// From gives any error a code. Context that was wrapped around an *Error stays
// in the message. From(nil) is nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	out := Error{Code: Failed}
	if known, ok := errors.AsType[*Error](err); ok {
		out = *known
	}
	out.Message = err.Error()
	out.cause = err
	if errors.Is(err, context.Canceled) {
		out.Code = Interrupted
		out.Message = strings.Replace(out.Message, context.Canceled.Error(), "Interrupted", 1)
	}
	if errors.Is(err, syscall.EROFS) && out.Hint == "" {
		out.Hint = "If an agent runs this, have it run iw outside its sandbox, which may make git's folder read-only"
	}
	return &out
}

// Is reports whether err carries code.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}
