package git

import (
	"context"
	"fmt"
	"path"
	"strings"
)

const submoduleMode = "160000"

// Delta is how one path differs between two trees.
type Delta struct {
	Path     string
	Old, New Blob
}

const deltaText = "%q %q %q %q %q"

// MarshalText quotes the path, since JSON would damage one that is not UTF-8.
func (d Delta) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, deltaText, d.Old.Mode, d.Old.ID, d.New.Mode, d.New.ID, d.Path), nil
}

// UnmarshalText reads what MarshalText gives.
func (d *Delta) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), deltaText, &d.Old.Mode, &d.Old.ID, &d.New.Mode, &d.New.ID, &d.Path)
	return err
}

// rawFormat makes log and the diff commands list deltas, whatever the user's settings.
var rawFormat = []string{"--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--no-color", "--ignore-submodules=none"}

// Deltas lists the files that differ between two trees or commits. It reads no file's content.
func (c Combiner) Deltas(ctx context.Context, from, to string) ([]Delta, error) {
	fields, err := c.fields(ctx, append([]string{"diff-tree", "-r", from, to}, rawFormat...)...)
	deltas, _ := cutDeltas(fields)
	return deltas, err
}

// cutDeltas reads the leading pairs of ":MODE MODE ID ID STATUS" and a path.
func cutDeltas(fields []string) (deltas []Delta, rest []string) {
	blob := func(mode, id string) Blob {
		if mode == "000000" {
			return Blob{}
		}
		return Blob{Mode: mode, ID: id}
	}
	for len(fields) >= 2 {
		line, isDelta := strings.CutPrefix(strings.TrimPrefix(fields[0], "\n"), ":")
		col := strings.Fields(line)
		if !isDelta || len(col) < 5 {
			break
		}
		deltas = append(deltas, Delta{Path: fields[1], Old: blob(col[0], col[2]), New: blob(col[1], col[3])})
		fields = fields[2:]
	}
	return deltas, fields
}

// Overlap reports whether it takes a merge to combine two sides' deltas. If not, they cannot conflict.
func Overlap(ours, theirs []Delta) bool {
	return disturbs(ours, theirs) || disturbs(theirs, ours)
}

// disturbs reports whether ours has a path of theirs, as a file or as a folder, or
// adds to a folder that theirs may have renamed.
func disturbs(ours, theirs []Delta) bool {
	files := map[string]bool{}
	shrunk := map[string]bool{}
	for _, d := range theirs {
		files[d.Path] = true
		for dir := path.Dir(d.Path); dir != "." && d.New == (Blob{}); dir = path.Dir(dir) {
			shrunk[dir] = true
		}
	}
	for _, d := range ours {
		for name := d.Path; name != "."; name = path.Dir(name) {
			if files[name] || (shrunk[name] && d.Old == (Blob{})) {
				return true
			}
		}
	}
	return false
}

// Paths lists the paths of the deltas.
func Paths(deltas []Delta) []string {
	names := make([]string, len(deltas))
	for n, d := range deltas {
		names[n] = d.Path
	}
	return names
}
