package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/history"
)

// Log prints entries of the history, a line for each.
func (c Console) Log(entries []history.Entry) {
	keyWidth := 0
	for _, entry := range entries {
		keyWidth = max(keyWidth, len(entry.Key))
	}
	for _, entry := range entries {
		c.Say("%s  %s", entry.Time.Local().Format(time.DateTime), logLine(entry, keyWidth))
	}
}

func logLine(entry history.Entry, keyWidth int) string {
	what := strings.ReplaceAll(string(entry.Event), "_", " ")
	if entry.Repo != "" {
		entry.Detail = entry.Repo + ": " + entry.Detail
	}
	return strings.TrimSpace(fmt.Sprintf("%-*s  %-10s  %s", keyWidth, entry.Key, what, entry.Detail))
}
