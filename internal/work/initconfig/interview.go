package initconfig

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/ui"
)

// interview takes each setting from its flag, or else from an answer, or else from a
// proposal. Its questions come in the Scala iw's order, for scripts that pipe the answers in.
type interview struct {
	caller *op.Caller
	remote remoteURL
	// earlier is what is configured now. Its prefix is in the names of branches,
	// so it is a better proposal than the repository's name.
	earlier config.Tracker
	// tracker starts with the values of the flags, and the interview fills in the rest.
	tracker config.Tracker
}

// tries is how often a question is asked. The limit ends 'yes | iw init'.
const tries = 3

// TrackerMenu names the trackers in the order of their numbers.
var TrackerMenu = []string{"Linear", "YouTrack", "GitHub", "GitLab", "Gitea", "Jira"}

// TrackerTitle is the tracker's entry in TrackerMenu, or empty for an unknown type.
func TrackerTitle(t config.TrackerType) string {
	for _, title := range TrackerMenu {
		if strings.EqualFold(title, string(t)) {
			return title
		}
	}
	return ""
}

func (i *interview) run(ctx context.Context, typeFlag string) (err error) {
	if err := i.check(); err != nil {
		return err
	}
	if i.tracker.Type, err = i.trackerType(ctx, typeFlag); err != nil {
		return err
	}
	if i.tracker.Type.HasRepositories() {
		return i.askForRepository(ctx)
	}
	return i.askForTeam(ctx)
}

func (i *interview) trackerType(ctx context.Context, flag string) (config.TrackerType, error) {
	given := config.TrackerType(strings.ToLower(flag))
	if TrackerTitle(given) != "" {
		return given, nil
	}
	if given != "" {
		return "", fault.New(fault.Usage, "Invalid tracker type: %s", flag).WithHint("Use 'linear', 'youtrack', 'github', 'gitlab', 'gitea', or 'jira'.")
	}
	detected := i.remote.tracker()
	i.caller.Emit(Detected{Setting: TrackerType, Value: string(detected)})
	if detected == "" {
		return i.chooseFromMenu(ctx)
	}
	answer, err := i.caller.Ask(ctx, UseTracker{Tracker: detected})
	if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return "", err
	}
	if answer == "" || strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes") {
		return detected, nil
	}
	return i.chooseFromMenu(ctx)
}

func (i *interview) chooseFromMenu(ctx context.Context) (config.TrackerType, error) {
	for range tries {
		answer, err := i.ask(ctx, TrackerType, "")
		if err != nil {
			return "", err
		}
		for n, title := range TrackerMenu {
			if answer == strconv.Itoa(n+1) || strings.EqualFold(answer, title) {
				return config.TrackerType(strings.ToLower(title)), nil
			}
		}
		i.caller.Emit(AnswerRefused{Err: fault.New(fault.Usage, "Invalid choice. Please select 1 to %d.", len(TrackerMenu))})
	}
	return "", missingAnswer(TrackerType)
}

// askForTeam is for Linear, YouTrack and Jira.
func (i *interview) askForTeam(ctx context.Context) error {
	t := &i.tracker
	if err := i.fill(ctx, &t.Team, Team, i.earlier.Team); err != nil {
		return err
	}
	if t.Type == config.Linear {
		return nil
	}
	return i.fill(ctx, &t.BaseURL, BaseURL, i.earlierURL())
}

// askForRepository is for GitHub, GitLab and Gitea.
func (i *interview) askForRepository(ctx context.Context) error {
	t := &i.tracker
	detected := i.remote.repository(t.Type)
	if t.Repository == "" && detected != "" {
		i.caller.Emit(Detected{Setting: Repository, Value: detected})
		t.Repository = detected
	}
	if err := i.fill(ctx, &t.Repository, Repository, i.earlier.Repository); err != nil {
		return err
	}

	prefix := cmp.Or(i.earlier.TeamPrefix, suggestPrefix(t.Repository))
	if t.TeamPrefix == "" && prefix != "" {
		i.caller.Emit(Detected{Setting: TeamPrefix, Value: prefix})
	}
	if err := i.fill(ctx, &t.TeamPrefix, TeamPrefix, prefix); err != nil {
		return err
	}

	selfHostedGitLab := t.Type == config.GitLab && detected != "" && i.remote.host != "gitlab.com"
	if selfHostedGitLab && t.BaseURL == "" {
		i.caller.Emit(Detected{Setting: BaseURL, Value: i.remote.host})
	}
	if selfHostedGitLab || t.Type == config.Gitea {
		return i.fill(ctx, &t.BaseURL, BaseURL, cmp.Or(i.earlierURL(), i.remote.site))
	}
	t.BaseURL = cmp.Or(t.BaseURL, i.earlierURL())
	return nil
}

// earlierURL is the configured server, if it is still for the same tracker.
func (i *interview) earlierURL() string {
	if i.earlier.Type != i.tracker.Type || i.earlier.Repository != i.tracker.Repository {
		return ""
	}
	return i.earlier.BaseURL
}

// fill asks for a field of i.tracker unless it is set. A person is asked again after
// an invalid answer. A pipe is not, since its next line answers the next question.
func (i *interview) fill(ctx context.Context, field *string, setting Setting, proposal string) (err error) {
	if *field != "" {
		return nil
	}
	for try := 1; ; try++ {
		if *field, err = i.ask(ctx, setting, proposal); err != nil {
			return err
		}
		err = i.check()
		if err == nil || try == tries || !i.caller.Interactive() {
			return err
		}
		i.caller.Emit(AnswerRefused{Err: err})
	}
}

// ask gives the proposal for an empty answer, or none.
func (i *interview) ask(ctx context.Context, setting Setting, proposal string) (string, error) {
	answer, err := i.caller.Ask(ctx, EnterSetting{Setting: setting, Tracker: i.tracker.Type, Proposal: proposal})
	if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return "", err
	}
	if answer == "" && proposal == "" {
		return "", missingAnswer(setting)
	}
	return cmp.Or(answer, proposal), nil
}

func missingAnswer(flag Setting) error {
	return fault.New(fault.Usage, "No value for %s was given, and iw cannot work it out from the git remote", flag).
		WithHint("Run 'iw init' again with %s", flag)
}

// check validates the settings so far. A new prefix must meet the Scala iw's stricter rule, so that both
// tools can read the file.
func (i *interview) check() error {
	const hint = "Give --team-prefix 2 to 10 capital letters, such as SHOP"
	t := i.tracker
	prefix := t.TeamPrefix
	switch {
	case prefix == "" || prefix == i.earlier.TeamPrefix:
	case len(prefix) < 2 || len(prefix) > 10:
		return fault.New(fault.Usage, "Invalid team prefix: Team prefix must be 2-10 characters, got %d", len(prefix)).WithHint(hint)
	case strings.ContainsFunc(prefix, notCapital):
		return fault.New(fault.Usage, "Invalid team prefix: Team prefix must contain uppercase letters only (A-Z)").WithHint(hint)
	}
	return cmp.Or(config.Check("tracker.repository", t.Repository), config.Check("tracker.team", t.Team), config.Check("tracker.baseUrl", t.BaseURL))
}
