package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
)

// TestScript runs each scenario once per backend. A script starts in
// $WORK/app, a repository whose one commit has README and the archive's files
// under app/. $BACKEND and $NOUN describe the backend, and [tmux] and [herdr]
// are conditions. scriptCommands lists the commands that scripts add.
func TestScript(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		testscript.Run(t, testscript.Params{
			Dir:   "../../testdata/script",
			Setup: func(env *testscript.Env) error { return setUpScript(env, backend) },
			Cmds:  scriptCommands(),
			Condition: func(cond string) (bool, error) {
				if cond != testenv.Tmux && cond != testenv.Herdr {
					return false, fmt.Errorf("unknown condition %q", cond)
				}
				return cond == backend, nil
			},
		})
	})
}

type serverKey struct{}

func setUpScript(env *testscript.Env, backend string) error {
	work := paths.Real(env.WorkDir)
	s := testenv.Start(testenv.Adapt(env.Defer, env.T().Fatal), backend, pathWithIW(), "WORK="+work)
	env.Values[serverKey{}] = s
	env.Vars = append(env.Vars, s.Env...)
	env.Vars = append(env.Vars, "BACKEND="+backend, "NOUN="+adapterFor(s).Describe().Noun)

	env.Cd = filepath.Join(work, "app")
	if err := os.MkdirAll(env.Cd, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(env.Cd, "README"), []byte("app\n"), 0o644); err != nil {
		return err
	}
	s.Run(env.Cd, "sh", "-c", "git init -q && git add -A && git commit -qm first")
	return nil
}

func serverOf(ts *testscript.TestScript) *testenv.Server {
	return ts.Value(serverKey{}).(*testenv.Server)
}
