package supervise

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/port"
)

// withoutMembers is the command without the flags that let the agent write in the other repositories.
func withoutMembers(kind profile.Profile, command []string) []string {
	flags := regexp.MustCompile(" " + regexp.QuoteMeta(kind.AddDir) + `="\$IW_REPO_\w+"`)
	plain := slices.Clone(command)
	plain[len(plain)-1] = flags.ReplaceAllString(plain[len(plain)-1], "")
	return plain
}

// refusedMembers reports whether the agent's last words are that it will not start with those flags.
// It has then not seen its prompt.
func (p agentPane) refusedMembers(ctx context.Context, kind profile.Profile, command []string) bool {
	reader, able := p.backend.(port.Reader)
	if !able || kind.AddDirRefused == "" || slices.Equal(withoutMembers(kind, command), command) {
		return false
	}
	refusal := regexp.MustCompile(strings.ReplaceAll(kind.AddDirRefused, " ", "") + `\z`)
	for range 10 { // the backend may not have drawn them yet
		shown, _ := reader.Read(ctx, p.pane.ID, 40)
		if refusal.MatchString(strings.Join(strings.Fields(shown), "")) { // a line may wrap anywhere
			return true
		}
		time.Sleep(50 * time.Millisecond)
	}
	return false
}
