package bridge

import (
	"testing"

	"github.com/iterative-works/iw/internal/store"
)

func TestSocketFitsInTheRuntimeDir(t *testing.T) {
	if added := "/" + folderPrefix + randomName() + "/" + socketName; len(added) > store.RoomInRuntimeDir {
		t.Errorf("%s has %d bytes", added, len(added))
	}
}
