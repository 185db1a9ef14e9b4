package pulls

import (
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/forge"
)

func TestMessageQuotesAllThatOthersWrote(t *testing.T) {
	pr := forge.PullRequest{Number: 9, Reviews: []forge.Review{{Author: "THEIRS", Verdict: forge.ChangesRequested, Body: "THEIRS<!-- hidden -->"}}}
	failed := []failure{{Check: forge.Check{Name: "THEIRS"}, log: "early\n" + strings.Repeat("THEIRS\n", logLines)}}
	comments := []forge.Comment{{Author: "THEIRS", Path: "THEIRS", Body: "THEIRS\n\nTHEIRS\u2028THEIRS"}}
	text := message(pr, failed, comments)
	for line := range strings.Lines(text) {
		if strings.Contains(line, "THEIRS") && !strings.HasPrefix(line, "> ") || strings.Contains(line, "hidden") || strings.Contains(line, "early") {
			t.Errorf("the message has the line %q", line)
		}
	}
	const want = logLines + 8
	if got := strings.Count(text, "THEIRS"); got != want {
		t.Errorf("it has %d of their %d words", got, want)
	}
}

func TestMessageHasALimit(t *testing.T) {
	long := forge.Comment{Body: strings.Repeat("ž", maxMessage)}
	text := message(forge.PullRequest{}, nil, slices.Repeat([]forge.Comment{long}, 10))
	if len(text) > maxMessage+100 || !strings.HasSuffix(text, "more parts are left out]") {
		t.Errorf("the message has %d bytes, and ends in %q", len(text), text[len(text)-40:])
	}
	if empty := message(forge.PullRequest{}, nil, nil); empty != "" {
		t.Errorf("with nothing to do, the message is %q", empty)
	}
}
