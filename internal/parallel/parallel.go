// Package parallel runs one function on many items at once.
package parallel

import "sync"

// Map calls f for each item, at most limit at a time, and gives the results in the items' order.
func Map[Item, Result any](items []Item, limit int, f func(Item) Result) []Result {
	results := make([]Result, len(items))
	slots := make(chan struct{}, limit)
	var running sync.WaitGroup
	for n, item := range items {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			results[n] = f(item)
		})
	}
	running.Wait()
	return results
}
