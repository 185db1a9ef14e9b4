package transcript

import (
	"io"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/port"
)

// StatusRules describe the files in which a kind's processes keep their state, one JSON object each.
type StatusRules struct {
	// Files is a glob, relative to the folder of the transcripts.
	Files string
	// These are GJSON paths in the object.
	PID, Dir, Session, State, Changed string
	// States translates the values of State. Jobs is the one that has commands running in the background.
	States map[string]port.AgentState
	Jobs   string
}

// Status is what one process of an agent says of itself. The process may be gone.
type Status struct {
	PID          int
	Dir, Session string
	State        port.AgentState
	// Jobs is set while commands that it started run in the background.
	Jobs    bool
	Changed time.Time
}

// Statuses are those beside the transcripts that match globs. A file that is half
// written, or has a state that the rules lack, is left out.
func (r Rules) Statuses(globs []string) []Status {
	if r.Status.Files == "" {
		return nil
	}
	var all []Status
	for _, glob := range globs {
		files, _ := filepath.Glob(filepath.Join(filepath.Dir(glob), r.Status.Files))
		for _, path := range files {
			if status := r.Status.read(path); status.State != "" {
				all = append(all, status)
			}
		}
	}
	return all
}

func (r StatusRules) read(path string) Status {
	file, err := open(path)
	if err != nil {
		return Status{}
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil || !gjson.ValidBytes(text) {
		return Status{}
	}
	object := gjson.ParseBytes(text)
	state := object.Get(r.State).Str
	return Status{
		PID: int(object.Get(r.PID).Int()), Dir: object.Get(r.Dir).Str, Session: object.Get(r.Session).Str,
		State: r.States[state], Jobs: state == r.Jobs, Changed: unixTime(object.Get(r.Changed)),
	}
}
