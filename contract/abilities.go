package contract

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/iterative-works/iw/port"
)

// need gives the ability T, or skips the case.
func need[T any](w *world) T {
	w.t.Helper()
	w.ok(checkDeclared[T](w.Required, w.subject.Lacks))
	ability, ok := w.Required.(T)
	if !ok {
		skipFor[T](w.t)
	}
	return ability
}

// optional gives the ability T to a case that can go on without it. A missing
// one shows as a skipped subtest.
func optional[T any](w *world) (T, bool) {
	w.t.Helper()
	w.ok(checkDeclared[T](w.Required, w.subject.Lacks))
	ability, ok := w.Required.(T)
	if !ok {
		w.t.Run(nameOf[T](), skipFor[T])
	}
	return ability, ok
}

func skipFor[T any](t *testing.T) {
	t.Helper()
	t.Skipf("the backend lacks port.%s", nameOf[T]())
}

// checkDeclared fails unless lacks tells the truth about the ability T.
func checkDeclared[T any](backend port.Backend, lacks []string) error {
	name := nameOf[T]()
	_, has := backend.(T)
	listed := slices.Contains(lacks, name)
	switch {
	case has && listed:
		return fmt.Errorf("the backend is a port.%s: take that out of Subject.Lacks", name)
	case !has && !listed:
		return fmt.Errorf("the backend is not a port.%s: implement that, or name it in Subject.Lacks", name)
	}
	return nil
}

func nameOf[T any]() string { return reflect.TypeFor[T]().Name() }
