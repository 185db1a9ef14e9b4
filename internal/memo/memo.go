// Package memo lets goroutines share the answer to a question that is costly to ask.
package memo

import "sync"

// Table holds answers by their question. The zero value is empty.
type Table[K comparable, V any] struct{ answers sync.Map }

// Get calls ask the first time that it sees key. Later callers wait for that answer, or error.
func (t *Table[K, V]) Get(key K, ask func() (V, error)) (V, error) {
	answer, _ := t.answers.LoadOrStore(key, sync.OnceValues(ask))
	return answer.(func() (V, error))()
}
