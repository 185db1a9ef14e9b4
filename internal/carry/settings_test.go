package carry

import (
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/paths"
)

func TestTheProjectFileStaysUnlessGitKnowsIt(t *testing.T) {
	for script, stays := range map[string]bool{"true": true, "git add .iw": false} {
		p := newPair(t)
		p.Sh("mkdir .iw; echo 'trash.keep = 90d' >.iw/config.conf;" + script)
		p.move("true")
		here := paths.Exists(filepath.Join(p.from.Dir, config.ProjectFile))
		there := paths.Exists(filepath.Join(p.to.Dir, config.ProjectFile))
		if here != stays || there == stays {
			t.Errorf("after %q: in the source %v, in the target %v", script, here, there)
		}
	}
}
