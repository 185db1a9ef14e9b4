package testenv

import (
	"os"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
)

// InOwnMounts runs the test again in a private mount namespace, and reports whether this is that run.
func InOwnMounts(t *testing.T) bool {
	t.Helper()
	if run.Enabled("IW_TEST_OWN_MOUNTS") {
		return true
	}
	unshare := run.Cmd{Name: "unshare", Args: []string{"--mount", "--propagation=private", "true"}, Env: run.With(os.Environ(), "IW_TEST_OWN_MOUNTS=1")}
	if err := unshare.Run(t.Context()); err != nil {
		t.Skip("no mount namespace:", err)
	}
	unshare.Args = append(unshare.Args[:2], os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	if out, err := unshare.Output(t.Context()); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}
