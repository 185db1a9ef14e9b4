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
	return strings.TrimSpace(fmt.Sprintf("%-*s  %-10s  %s", keyWidth, entry.Key, what, detailOf(entry)))
}

// detailOf names the repository, where the issue has several.
func detailOf(entry history.Entry) string {
	if entry.Repo == "" {
		return entry.Detail
	}
	return entry.Repo + ": " + entry.Detail
}
