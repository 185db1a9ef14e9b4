package landed

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
)

// judgeByHistory tells a branch that has landed from one that merely points at
// others' commits. Commit ids cannot: after a fast-forward the two look alike.
func judgeByHistory(ctx context.Context, dir string, b Branch, base string, relation Relation) (Status, error) {
	var past history
	if b.Name != "" {
		reflog, err := readReflog(ctx, dir, git.Heads+b.Name)
		if err != nil {
			return Empty, err
		}
		past = historyOf(b, reflog)
	}
	if slices.Contains(past.authored, b.Tip) {
		return Landed, nil
	}
	if len(past.authored) > 0 {
		// A commit that was reset away is no longer the branch's.
		out, err := git.Text(ctx, dir, slices.Concat([]string{"rev-list", "^" + b.Tip}, past.authored, []string{"--"})...)
		if err != nil {
			return Empty, err
		}
		if dropped := setOf(strings.Fields(out)); !covers(dropped, setOf(past.authored)) {
			return Landed, nil
		}
	}
	if past.createdEmpty {
		return Empty, nil
	}
	if relation == Copied {
		return Landed, nil
	}
	if merged, err := cameByMerge(ctx, dir, b.Tip, base); err != nil || !merged {
		return EmptyOrLanded, err
	}
	return Landed, nil
}

// history is what a branch's reflog tells.
type history struct {
	// authored are the commits that were made on the branch.
	authored []string
	// createdEmpty is set when the log goes back to the branch's creation, and the
	// branch was not created to check out existing work, such as a remote branch.
	createdEmpty bool
}

func historyOf(b Branch, reflog []reflogEntry) history {
	var past history
	for _, entry := range reflog {
		id := entry.commit
		action, detail, _ := strings.Cut(entry.message, ": ")
		command, _, _ := strings.Cut(action, " ")
		if from, created := strings.CutPrefix(entry.message, "branch: Created from "); created {
			fromExistingWork := from == id || strings.HasSuffix(from, "/"+b.Name)
			past.createdEmpty = id == b.Start || (b.Start == "" && !fromExistingWork)
		}
		rebased := strings.HasSuffix(action, "(finish)") && !strings.HasSuffix(detail, " onto "+id)
		committed := slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, command) && detail != "fast-forward"
		if rebased || committed {
			past.authored = append(past.authored, id)
		}
	}
	return past
}

// cameByMerge reports whether tip, which base contains, lies off the line of
// base's first parents.
func cameByMerge(ctx context.Context, dir, tip, base string) (bool, error) {
	out, err := git.Text(ctx, dir, "rev-list", "--first-parent", "--parents", base, "^"+tip, "--")
	oldest := strings.Fields(out[strings.LastIndexByte(out, '\n')+1:])
	return len(oldest) > 1 && oldest[1] != tip, err
}
