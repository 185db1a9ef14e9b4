package landed

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

func TestABloblessCloneFetchesOnlyWhenItMay(t *testing.T) {
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	home := testenv.NewHome(t)
	origin := home.Repo("origin")
	home.Run(origin, "sh", "-ec", prelude+`put 1 x f; on main; put 9 y f; squash; put 20 z f
		git config uploadpack.allowFilter true
		git clone -q --filter=blob:none "file://$PWD" ../clone`)
	clone := filepath.Join(home.Root, "clone")
	ids := strings.Fields(home.Run(clone, "git", "rev-parse", "origin/b", "main"))
	branch := Branch{Tip: ids[0]}
	if got, err := OfOffline(t.Context(), clone, branch, ids[1]); got != Pending || err == nil {
		t.Errorf("offline: %s, %v", got, err)
	}
	if got, err := (search{dir: clone, tip: ids[0], base: ids[1]}).compare(t.Context()); got != Copied || err != nil {
		t.Errorf("online: %s, %v", got, err)
	}
}
