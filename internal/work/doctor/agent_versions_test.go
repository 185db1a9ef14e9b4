package doctor

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnAgentsVersionIsPlacedAmongTheTestedOnes(t *testing.T) {
	for version, want := range map[string]string{
		"0.99.0": "older", "0.140.0": "among", "0.177.3": "among", "0.177.10": "newer", "1.0.0": "newer", "": "does not tell",
	} {
		if got := fmt.Sprint(checkVersion("codex", version, [2]string{"0.140.0", "0.177.3"})); !strings.Contains(got, want) {
			t.Errorf("%q: got %s", version, got)
		}
	}
}
