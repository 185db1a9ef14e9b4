package herdr

import (
	"testing"

	"github.com/iterative-works/iw/contract"
	"github.com/iterative-works/iw/internal/testenv"
)

func TestContract(t *testing.T) {
	t.Parallel()
	for _, server := range []string{testenv.Herdr, testenv.FakeHerdr} {
		t.Run(server, func(t *testing.T) {
			testenv.Need(t, server)
			t.Parallel()
			contract.Run(t, contract.Subject{
				Name:       "herdr",
				New:        NewWithEnv,
				Start:      func(t *testing.T, env []string) contract.Server { return testenv.StartIn(t, env, server) },
				DetachKeys: "\x02q",
			})
		})
	}
}
