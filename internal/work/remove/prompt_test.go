package remove

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestRemovalSaysThatAWaitingPromptWillNotRun(t *testing.T) {
	t.Parallel()
	for _, prompt := range [][]byte{nil, []byte("fix it")} {
		f := projecttest.New(t, "")
		f.AddCheckout("IW-1")
		c, err := f.Project().Find(t.Context(), "IW-1")
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := c.Hooks().Enqueue(t.Context(), hooks.Action{Command: "true", Prompt: prompt}); err != nil {
			t.Fatal(err)
		}
		mustRemove(t, f, Options{})
		if said := f.User.Warnings(); strings.Contains(said, "will not run") != (prompt != nil) {
			t.Errorf("for the prompt %q it said %q", prompt, said)
		}
	}
}
