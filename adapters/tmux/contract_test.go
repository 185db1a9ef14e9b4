package tmux

import (
	"testing"

	"github.com/iterative-works/iw/contract"
	"github.com/iterative-works/iw/internal/testenv"
)

func TestContract(t *testing.T) {
	t.Parallel()
	testenv.Need(t, testenv.Tmux)
	contract.Run(t, contract.Subject{
		Name:           "tmux",
		New:            NewWithEnv,
		Start:          func(t *testing.T, env []string) contract.Server { return testenv.StartIn(t, env, testenv.Tmux) },
		StartsOnDemand: true,
		DetachKeys:     "\x02d",
	})
}
