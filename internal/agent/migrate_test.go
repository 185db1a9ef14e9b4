package agent

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
)

func TestAReleasedRecordOpensWholeAndIsWrittenAsVersion2(t *testing.T) {
	admin := t.TempDir()
	dir := StateDir(filepath.Join(admin, "iw"))
	keep := func(*Record) error { return nil }
	if err := dir.update(t.Context(), keep); !errors.Is(err, ErrGone) || paths.Exists(string(dir)) {
		t.Fatalf("an update without a worktree: %v", err)
	}
	sample, err := os.ReadFile("testdata/agents-v1.json")
	err = errors.Join(err, os.WriteFile(filepath.Join(admin, "HEAD"), nil, 0o600), os.Mkdir(string(dir), 0o700), os.WriteFile(dir.file().Path, sample, 0o600))
	migrated, readErr := dir.Read()
	if err := errors.Join(err, readErr, dir.update(t.Context(), keep)); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(dir.file().Path)
	want, _ := os.ReadFile("testdata/agents-v2.json")
	if string(written) != string(want) {
		t.Errorf("the sample came back as %s", written)
	}
	if again, err := dir.Read(); err != nil || !reflect.DeepEqual(again, migrated) {
		t.Errorf("%v: version 2 reads as %+v", err, again)
	}
}

func TestWhatVersion1KnewOfARunSurvives(t *testing.T) {
	const sent, later = `"2026-12-25T10:00:01Z"`, `"2026-12-25T10:00:09Z"`
	for fields, want := range map[string]string{
		`"state":"working","turn":{"sent":SENT,"open":true}`:                     "in a turn, resumed",
		`"state":"exited","since":LATER,"turn":{"open":true}`:                    "in a turn, resumed",
		`"state":"exited","since":LATER,"quit":true,"turn":{"open":true}`:        "had a turn",
		`"state":"working","quit":true`:                                          "no turn",
		`"state":"idle","finished":LATER,"turn":{"sent":SENT}`:                   "had a turn, resumed",
		`"state":"idle","turn":{"sent":SENT,"owed":1,"unanswered":true}`:         "unanswered, resumed",
		`"state":"idle","turn":{"sent":SENT,"owed":1}`:                           "no turn, resumed",
		`"state":"blocked","finished":SENT,"heard":LATER,"turn":{"open":true}`:   "in a turn, resumed",
		`"state":"idle","finished":SENT,"turn":{"began":LATER,"message":"0a0b"}`: "had a turn, resumed",
	} {
		text := `{"version":1,"runs":[{"kind":"claude","launched":true,"started":"2026-12-25T10:00:00Z",` + fields + `}]}`
		var record Record
		if err := json.Unmarshal([]byte(strings.NewReplacer("SENT", sent, "LATER", later).Replace(text)), &record); err != nil {
			t.Fatal(err)
		}
		if got := describe(record.Runs[0]); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func describe(run Run) string {
	turn := "no turn"
	switch {
	case run.InTurn():
		turn = "in a turn"
	case run.Unanswered():
		turn = "unanswered"
	case run.HadTurn():
		turn = "had a turn"
	}
	if run.CutOff() {
		return turn + ", resumed"
	}
	return turn
}

func TestAQuestionThatAnEarlierReleaseHasShownIsRemembered(t *testing.T) {
	var record Record
	if err := json.Unmarshal([]byte(`{"version":2,"runs":[{"kind":"claude","turn":{"shown":"ls"}}]}`), &record); err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]bool{"ls": false, "rm": true} {
		if got := record.Shown.Other(id, "claude", Reader{}); got != want {
			t.Errorf("with %s open, Other is %v", id, got)
		}
	}
}
