package port

import (
	"errors"
	"fmt"

	"github.com/iterative-works/iw/internal/fault"
)

// Kinds of failure, for errors.Is. The text of each is its code in JSON output.
var (
	ErrNotFound    = errors.New("workspace_not_found")
	ErrExists      = errors.New("workspace_exists")
	ErrAmbiguous   = errors.New("workspace_ambiguous")
	ErrUnavailable = errors.New("backend_unavailable")
	ErrUnsupported = errors.New("backend_unsupported")
	ErrDetached    = errors.New("no_client")
	ErrBlocked     = errors.New("agent_blocked")
)

// Fail makes an error of one of the kinds above, with its cause and remedy.
func Fail(kind error, remedy, format string, args ...any) error {
	cause := kindError{kind: kind, message: fmt.Sprintf(format, args...)}
	return fault.New(fault.Code(kind.Error()), "%w", cause).WithHint("%s", remedy)
}

type kindError struct {
	kind    error
	message string
}

func (e kindError) Error() string { return e.message }

func (e kindError) Unwrap() error { return e.kind }
