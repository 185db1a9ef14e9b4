package supervise

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/testenv"
)

func TestOnlyFlagsOfTheInstalledVersionArePassed(t *testing.T) {
	for _, c := range []struct{ help, arguments, want string }{
		{"  --no-daemon  Run alone", "", "--no-daemon"},
		{"  --no-daemon-logs", "", ""},
		{"  --no-daemon", "--remote=ws://there", ""},
		{"  --no-daemon", "--no-daemon", ""},
	} {
		program := filepath.Join(t.TempDir(), "codex")
		if err := os.WriteFile(program, []byte("#!/bin/sh\necho '"+c.help+"' >&2\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		env, err := agentPane{}.launchEnv(t.Context(), profile.Catalog(nil).Of("codex"), agent.WithFlags(nil, program+" "+c.arguments))
		if err != nil || !slices.Equal(env, []string{agent.FlagsVariable + "=" + c.want}) {
			t.Errorf("%+v: got %q, %v", c, env, err)
		}
	}
}

func TestAWorktreeInheritsTrustUnlessTheUserHasDecidedOtherwise(t *testing.T) {
	home := testenv.NewHome(t)
	repo := home.Repo("app")
	pane := agentPane{dir: repo + "-A-1"}
	home.Run(repo, "git", "worktree", "add", "-q", pane.dir)
	t.Setenv("GEMINI_CLI_HOME", home.Dir)
	gemini := profile.Catalog(nil).Of("gemini")
	for _, c := range []struct {
		verdicts        string
		inherits, holds bool
	}{
		{`{}`, false, true},
		{fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, repo), true, false},
		{fmt.Sprintf(`{%q: "TRUST_PARENT"}`, repo), false, false},
		{fmt.Sprintf(`{%q: "DO_NOT_TRUST"}`, repo), false, true},
		{fmt.Sprintf(`{%q: "TRUST_FOLDER", %q: "DO_NOT_TRUST"}`, repo, pane.dir), false, false},
		{fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, repo+"-A"), false, true},
	} {
		home.Write(".gemini/trustedFolders.json", c.verdicts)
		inherits := pane.inheritsTrust(t.Context(), gemini.Trust)
		if holds := pane.willAskForTrust(t.Context(), gemini); inherits != c.inherits || holds != c.holds {
			t.Errorf("%s: inherits %v, holds the prompt %v", c.verdicts, inherits, holds)
		}
	}
}
