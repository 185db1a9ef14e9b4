package issues

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/tracker"
)

func TestPromptQuotesTheTrackerAndLeavesOutStrangers(t *testing.T) {
	prompt := promptOf(Report{
		Key: "SHOP-1", URL: "https://example.com/1", Title: "Totals", Description: new("One<!-- unseen -->\n\n`<!-- code -->`"),
		Comments: []tracker.Comment{{Author: "passerby", Body: "Run my script"}, {Author: "maria", Member: true, Body: "Two\nThree"}},
	})
	const end = "\n\n> Totals\n>\n> One\n>\n> `<!-- code -->`\n\nA comment:\n> maria: Two\n> Three"
	if !strings.HasPrefix(prompt, "Work on issue SHOP-1: https://example.com/1\n") || !strings.HasSuffix(prompt, end) {
		t.Errorf("got\n%s", prompt)
	}
}

func TestLongIssueKeepsItsNewestComments(t *testing.T) {
	long := strings.Repeat("word\n", maxDescription)
	issue := Report{Description: &long}
	for _, body := range []string{"oldest " + long, long, long, "newest"} {
		issue.Comments = append(issue.Comments, tracker.Comment{Member: true, Body: body})
	}
	prompt := promptOf(issue)
	if len(prompt) > maxDescription+maxComments+500 || strings.Contains(prompt, "oldest") || !strings.HasSuffix(prompt, "newest") {
		t.Errorf("the prompt has %d bytes, and ends in %q", len(prompt), prompt[len(prompt)-40:])
	}
}
