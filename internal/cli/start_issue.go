package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/issues"
)

// parsePull reads --pr: a number, or an address, which also names the repository.
func parsePull(text string) (key.PullURL, error) {
	if pull, isURL := key.ParsePullURL(text); isURL {
		return pull, nil
	}
	number, err := strconv.Atoi(strings.TrimLeft(text, "#!"))
	if err != nil || number < 1 {
		return key.PullURL{}, fmt.Errorf("--pr needs a number from 1 up, not '%s'", text)
	}
	return key.PullURL{Number: number}, nil
}

// pullAmong is the pull request whose address is given as KEY, or zero.
func pullAmong(names []string) (key.PullURL, error) {
	for _, name := range names {
		pull, isURL := key.ParsePullURL(name)
		if isURL && len(names) > 1 {
			return pull, errors.New("a pull request's URL has to be the only KEY")
		}
		if isURL {
			return pull, nil
		}
	}
	return key.PullURL{}, nil
}

// pickIssue lets the user choose one of their open issues. Without a tracker, it fails with missing.
func (a *app) pickIssue(ctx context.Context, p *project.Project, missing error) (issues.Entry, error) {
	t, err := hosting.FindTracker(ctx, p)
	if err != nil {
		return issues.Entry{}, missing
	}
	entries, err := issues.List(ctx, p, a.caller(), t)
	if err != nil {
		return issues.Entry{}, fault.New(project.CodeMissingKey, "Missing issue ID, and the tracker gave none to choose from (%s)", ui.FirstLine(err)).
			WithHint("Give a key; 'iw issue list' says more")
	}
	if len(entries) == 0 {
		return issues.Entry{}, fault.New(project.CodeMissingKey, "Missing issue ID, and no open issue is assigned to you").
			WithHint("Give a key, or file an issue with 'iw issue create'")
	}
	picked, err := dash.PickIssue(ctx, a.ui, entries)
	if err == nil && picked.Key == "" {
		err = exitCode(1)
	}
	return picked, err
}
