package trash

import "time"

// rebuildableKeep is how long an entry keeps its rebuildable folders. They may hold edits
// that nobody was asked about, such as a patch in node_modules.
const rebuildableKeep = 24 * time.Hour

// Policy says what a sweep deletes. An entry stores the policy of its removal, because the configuration
// can change with every checkout of another branch. A later policy can only make an entry keep more.
type Policy struct {
	Keep    time.Duration `json:"keep_ns"`
	Discard Rebuildable   `json:"discard"`
}

// policy is the entry's own or, if it has none, the current one.
func (e Entry) policy(current Policy) Policy {
	if e.Policy == nil {
		return current
	}
	return *e.Policy
}

// ExpiresAt is when a sweep under the current policy would delete the entry.
func (e Entry) ExpiresAt(current Policy) time.Time {
	return e.RemovedAt.Add(max(current.Keep, e.policy(current).Keep))
}

// discardsAt is when a sweep may delete the entry's rebuildable folders.
func (e Entry) discardsAt() time.Time { return e.RemovedAt.Add(rebuildableKeep) }

// needsLongerKeep reports whether the current policy keeps entries for longer than the one that the entry
// has stored.
func (e Entry) needsLongerKeep(current Policy) bool {
	return e.State == Kept && (e.Policy == nil || e.Policy.Keep < current.Keep)
}

// discardable reports whether both policies call the item rebuildable, and it may be deleted.
func (e Entry) discardable(current Policy, item Item) bool {
	return e.policy(current).Discard.matches(e.Files(), item) && current.Discard.covers(e.Files(), item)
}
