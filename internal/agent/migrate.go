package agent

import (
	"encoding/json"
	"time"

	"github.com/iterative-works/iw/port"
)

// oldRun is what earlier releases stored of a run. Version 2 of the record works most of it out from the rest.
type oldRun struct {
	Quit     bool      `json:"quit"`
	Reported bool      `json:"reported"`
	Heard    time.Time `json:"heard"`
	Turn     struct {
		Open       bool `json:"open"`
		Unanswered bool `json:"unanswered"`
		// Shown is the one question that iw remembered. A record of either version may have it.
		Shown string `json:"shown"`
	} `json:"turn"`
}

// UnmarshalJSON reads a record of either version.
func (r *Record) UnmarshalJSON(data []byte) error {
	type current Record // which lacks this method
	if err := json.Unmarshal(data, (*current)(r)); err != nil {
		return err
	}
	var stored struct {
		Version int      `json:"version"`
		Runs    []oldRun `json:"runs"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	for n, old := range stored.Runs {
		if stored.Version == 1 {
			r.Runs[n].State = old.migrate(r.Runs[n].State)
		}
		if old.Turn.Shown != "" {
			r.Shown.add(Asked{Agent: r.Runs[n].name(), ID: old.Turn.Shown}, audience{Kind: anyone}, false)
		}
	}
	return nil
}

// migrate completes a state that has the fields which both versions share.
func (old oldRun) migrate(s State) State {
	if s.Since.IsZero() {
		s.Since = old.Heard
	}
	if old.Reported && s.Report == "" && !s.Recognised {
		s.Report = s.Current
	}
	// Version 1 had the beginning of a turn only if a transcript told it.
	switch {
	case old.Turn.Open && !s.InTurn():
		s.Turn.Began = later(s.Since, later(s.Finished, s.Started).Add(time.Nanosecond))
	case !old.Turn.Open && !s.Finished.IsZero():
		s.Turn.Began = s.Finished
	}
	if !old.Turn.Unanswered && s.Unanswered() {
		s.Turn.Owed = 0
	}
	if old.Quit && s.InTurn() {
		s.Finished = later(s.Since, s.Turn.Began)
	}
	// Exited now means that the terminal was still there.
	switch {
	case old.Quit:
		s.Current = port.Exited
	case s.Launched && s.Current == port.Exited:
		s.Current = port.Unknown
	}
	return s
}
