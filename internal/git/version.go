package git

import (
	"context"
	"fmt"
	"strings"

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
	out, err := Text(ctx, "", "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(out, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < oldestMajor || major == oldestMajor && minor < oldestMinor) {
		return version, fault.New(codeTooOld, "git %s is too old", version).WithHint("Install git %d.%d or later", oldestMajor, oldestMinor)
	}
	return version, nil
}
