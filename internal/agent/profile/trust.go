package profile

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/paths"
)

// Trust is how an agent that asks about each worktree anew can be told that it has
// been trusted with the repository. It is zero for one that works this out itself.
type Trust struct {
	// File is a JSON object with a verdict for each folder. It may have ${NAME:-DEFAULT} and ~.
	File string
	// Yes is the verdict that trusts a folder and all in it, and YesToParent the one that
	// does so for the folder above. Any other distrusts them.
	Yes, YesToParent string
	// Variable, as NAME=value, or else Flag trusts the working folder for one launch.
	Variable, Flag string
	// Switch is the path of the setting that turns the question off, if it is false.
	Switch string
	// Restarts is set if the agent runs its launch prompt behind the question, and again after a yes.
	Restarts bool
}

// Verdict is what the user has told the agent about dir, or about the nearest folder above it.
func (t Trust) Verdict(dir string) (trusted, decided bool) {
	text, _ := os.ReadFile(paths.Expand(t.File, os.Getenv)) // without the file, nothing is decided
	var nearest string
	for named, value := range gjson.ParseBytes(text).Map() {
		verdict := value.String()
		folder := named
		if verdict == t.YesToParent {
			folder = filepath.Dir(named)
		}
		if verdict != "" && len(named) > len(nearest) && paths.Within(paths.Real(folder), paths.Real(dir)) {
			nearest = named
			trusted = slices.Contains([]string{t.Yes, t.YesToParent}, verdict)
		}
	}
	return trusted, nearest != ""
}
