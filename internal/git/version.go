package git

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
)

const codeTooOld fault.Code = "git_too_old"

// The oldest git that has every option iw passes.
const (
	oldestMajor = 2
	oldestMinor = 31
)

// Version is git's own. The error says if it is missing or too old.
func Version(ctx context.Context) (string, error) {
	return versionFrom(ctx, oldestMinor)
}

// checkCanCombine fails for a git that lacks the merge strategy ort, and whose
// update-ref does not say when it holds its locks.
var checkCanCombine = sync.OnceValue(func() error {
	_, err := versionFrom(context.Background(), 34)
	return err
})

func versionFrom(ctx context.Context, neededMinor int) (string, error) {
	out, err := Text(ctx, "", "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(out, "git version ")
	var major, minor int
	_, err = fmt.Sscanf(version, "%d.%d", &major, &minor)
	if err == nil && (major < oldestMajor || (major == oldestMajor && minor < neededMinor)) {
		return version, fault.New(codeTooOld, "git %s is too old", version).WithHint("Install git %d.%d or later", oldestMajor, neededMinor)
	}
	return version, nil
}
