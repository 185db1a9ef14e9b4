package list

import "cmp"

// issueKey is the row's key, or for an attempt that of its issue.
func (r Row) issueKey() string { return cmp.Or(r.AttemptAt, r.Key) }

// groupAttempts moves the attempts at each issue up to the first of them.
func groupAttempts(rows []Row) {
	for n := range rows {
		if rows[n].AttemptAt == "" {
			continue
		}
		for later := n + 1; later < len(rows); later++ {
			if next := rows[later]; next.AttemptAt == rows[n].AttemptAt && next.Project == rows[n].Project {
				copy(rows[n+2:later+1], rows[n+1:later])
				rows[n+1] = next
				break
			}
		}
	}
}
