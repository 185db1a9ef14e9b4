package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Message is a commit's message.
type Message struct{ Subject, Body string }

// MessagesBetween lists the messages of the commits that tip has and base lacks, oldest first, without merges.
func (h History) MessagesBetween(ctx context.Context, base, tip string) ([]Message, error) {
	out, err := h.repo.Text(ctx, "rev-list", "--reverse", "--no-merges", "--encoding=UTF-8", "--format=%x00%s%x00%b%x00", base+".."+tip, "--")
	var messages []Message
	for parts := strings.Split(out, "\x00"); len(parts) >= 3; parts = parts[3:] {
		messages = append(messages, Message{Subject: cmp.Or(parts[1], "(no subject)"), Body: strings.TrimSpace(parts[2])})
	}
	return messages, err
}

// FirstFile is the text of the first of the paths that is a file in commit, or empty. The paths match in any case.
func (h History) FirstFile(ctx context.Context, commit string, paths []string) (string, error) {
	args := []string{"ls-tree", "-z", "--full-tree", commit, "--"}
	for _, file := range paths {
		args = append(args, "./"+file[:strings.LastIndex(file, "/")+1])
	}
	out, err := h.repo.Text(ctx, args...)
	for _, file := range paths {
		for _, entry := range splitNUL(out) {
			about, name, _ := strings.Cut(entry, "\t")
			if strings.EqualFold(name, file) && strings.HasPrefix(about, "100") { // no link, and no folder
				return h.repo.Text(ctx, "cat-file", "blob", strings.Fields(about)[2])
			}
		}
	}
	return "", err
}

// TextFiles gives the text of each file that the commits have under the paths, by COMMIT:PATH. Empty lines are left out.
func (h History) TextFiles(ctx context.Context, commits, paths []string) (map[string]string, error) {
	args := []string{"grep", "-z", "-I", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "--extended-regexp", "-e", "."}
	out, err := textOrNone(ctx, h.repo.Command(slices.Concat(args, commits, []string{"--"}, paths)...))
	texts := map[string]string{}
	for match := range strings.Lines(out) {
		file, line, _ := strings.Cut(match, "\x00")
		texts[file] += line
	}
	return texts, err
}

// Lineage is what a ref's reflog says about where it came from.
type Lineage struct {
	// FormerNames are the names that a branch had before it was renamed, the latest first.
	FormerNames []string
	// CreatedFrom is a branch's starting point, as it was typed.
	CreatedFrom string
	// Pushed is set for a remote-tracking ref to whose branch this clone has pushed.
	Pushed bool
}

// Lineages reads the reflogs of refs with one git. The keys are their short names.
func (h History) Lineages(ctx context.Context, refs []string) (map[string]Lineage, error) {
	const renamed, created, pushed = "Branch: renamed " + Heads, "branch: Created from ", "update by push"
	args := []string{"log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%gD %gs", "--fixed-strings",
		"--grep-reflog=" + renamed, "--grep-reflog=" + created, "--grep-reflog=" + pushed}
	out, err := h.repo.Text(ctx, slices.Concat(args, refs, []string{"--"})...)
	lineages := map[string]Lineage{}
	for line := range strings.Lines(out) {
		entry, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		ref, _, _ := strings.Cut(entry, "@{")
		lineage := lineages[ShortName(ref)]
		if names, ok := strings.CutPrefix(message, renamed); ok {
			former, _, _ := strings.Cut(names, " ")
			lineage.FormerNames = append(lineage.FormerNames, former)
		}
		if start, ok := strings.CutPrefix(message, created); ok {
			lineage.CreatedFrom = start
		}
		lineage.Pushed = lineage.Pushed || message == pushed
		lineages[ShortName(ref)] = lineage
	}
	return lineages, err
}
