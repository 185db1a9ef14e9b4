package initconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/ui"
)

// interview settles the tracker from flags, then answers, then proposals. Its
// questions come in the Scala iw's order, for scripts that pipe the answers in.
type interview struct {
	caller *op.Caller
	flags  Options
	remote remoteURL
	// earlier is what is configured now. Its prefix is in the names of branches,
	// so it is a better proposal than the repository's name.
	earlier config.Tracker
}

// tries is how often a question is asked. The limit ends 'yes | iw init'.
const tries = 3

// trackerMenu is in the order of its numbers.
var trackerMenu = []string{"Linear", "YouTrack", "GitHub", "GitLab", "Gitea", "Jira"}

func trackerTitle(t config.TrackerType) string {
	for _, title := range trackerMenu {
		if strings.EqualFold(title, string(t)) {
			return title
		}
	}
	return ""
}

func (i interview) tracker(ctx context.Context) (t config.Tracker, err error) {
	t = config.Tracker{Repository: i.flags.Repository, TeamPrefix: i.flags.TeamPrefix, Team: i.flags.Team, BaseURL: i.flags.BaseURL}
	if err := i.check(t); err != nil {
		return t, err
	}
	if t.Type, err = i.trackerType(ctx); err != nil {
		return t, err
	}
	switch t.Type {
	case config.Linear:
		err = i.settle(ctx, &t, &t.Team, "--team", "Enter team/project identifier (e.g., IWLE, TEST)", i.earlier.Team)
	case config.YouTrack, config.Jira:
		if err = i.settle(ctx, &t, &t.Team, "--team", "Enter team/project identifier (e.g., IWLE, TEST)", i.earlier.Team); err == nil {
			question := fmt.Sprintf("Enter %s base URL (e.g., https://%s.example.com)", trackerTitle(t.Type), t.Type)
			err = i.settle(ctx, &t, &t.BaseURL, "--base-url", question, i.earlierURL(t))
		}
	default:
		err = i.forge(ctx, &t)
	}
	return t, cmp.Or(err, i.check(t))
}

func (i interview) trackerType(ctx context.Context) (config.TrackerType, error) {
	given := config.TrackerType(strings.ToLower(i.flags.Tracker))
	if trackerTitle(given) != "" {
		return given, nil
	}
	if given != "" {
		return "", fault.New(fault.Usage, "Invalid tracker type: %s", i.flags.Tracker).WithHint("Use 'linear', 'youtrack', 'github', 'gitlab', 'gitea', or 'jira'.")
	}
	if detected := i.remote.tracker(); detected != "" {
		i.caller.Console.Say("Detected tracker: %s (based on git remote)", detected)
		answer, err := i.caller.Ask(ctx, fmt.Sprintf("Use %s? [Y/n]", detected))
		if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
			return "", err
		}
		if answer == "" || strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes") {
			return detected, nil
		}
	} else {
		i.caller.Console.Say("Could not detect tracker from git remote")
	}
	for range tries {
		i.caller.Console.Say("Available trackers:")
		for n, title := range trackerMenu {
			i.caller.Console.Say("  %d. %s", n+1, title)
		}
		var answer string
		if err := i.askIfEmpty(ctx, &answer, "--tracker", "Select tracker (1 to 6)", ""); err != nil {
			return "", err
		}
		for n, title := range trackerMenu {
			if answer == fmt.Sprint(n+1) || strings.EqualFold(answer, title) {
				return config.TrackerType(strings.ToLower(title)), nil
			}
		}
		i.caller.Console.Note("Invalid choice. Please select 1 to 6.")
	}
	return "", missingAnswer("--tracker")
}

// forge settles what a tracker with repositories needs.
func (i interview) forge(ctx context.Context, t *config.Tracker) error {
	if detected := i.remote.repository(t.Type); t.Repository == "" && detected != "" {
		i.caller.Console.Say("Auto-detected repository: %s", detected)
		t.Repository = detected
	}
	question := "Enter " + trackerTitle(t.Type) + " repository (owner/repo format)"
	if t.Type == config.GitLab {
		question = "Enter GitLab repository (owner/repo or group/subgroup/project format)"
	}
	if err := i.settle(ctx, t, &t.Repository, "--repository", question, i.earlier.Repository); err != nil {
		return err
	}
	suggested := cmp.Or(i.earlier.TeamPrefix, suggestPrefix(t.Repository))
	if t.TeamPrefix == "" && suggested != "" {
		i.caller.Console.Say("Suggested team prefix: %s", suggested)
	}
	if err := i.settle(ctx, t, &t.TeamPrefix, "--team-prefix", "Enter team prefix (2-10 uppercase letters)", suggested); err != nil {
		return err
	}
	if t.Type == config.Gitea {
		return i.settle(ctx, t, &t.BaseURL, "--base-url", "Enter Gitea base URL", cmp.Or(i.earlierURL(*t), i.remote.site))
	}
	selfHosted := t.Type == config.GitLab && i.remote.repository(t.Type) != "" && i.remote.host != "gitlab.com"
	if t.BaseURL != "" || !selfHosted {
		t.BaseURL = cmp.Or(t.BaseURL, i.earlierURL(*t))
		return nil
	}
	i.caller.Console.Say("Detected self-hosted GitLab at %s", i.remote.host)
	return i.settle(ctx, t, &t.BaseURL, "--base-url", "Enter GitLab base URL", cmp.Or(i.earlierURL(*t), i.remote.site))
}

// earlierURL is the configured server, if it is still for the same tracker.
func (i interview) earlierURL(t config.Tracker) string {
	if i.earlier.Type != t.Type || i.earlier.Repository != t.Repository {
		return ""
	}
	return i.earlier.BaseURL
}

// settle is askIfEmpty for a field of t, whose answer it checks. A person is asked
// again after a slip. A pipe is not, since its next line answers the next question.
func (i interview) settle(ctx context.Context, t *config.Tracker, field *string, flag, question, proposal string) error {
	for try := 1; ; try++ {
		if err := i.askIfEmpty(ctx, field, flag, question, proposal); err != nil {
			return err
		}
		err := i.check(*t)
		if err == nil || try == tries || !i.caller.Interactive() {
			return err
		}
		i.caller.Console.Note("%s", err)
		*field = ""
	}
}

// askIfEmpty asks for value unless it is set. An empty answer, or none, takes the proposal.
func (i interview) askIfEmpty(ctx context.Context, value *string, flag, question, proposal string) error {
	if *value != "" {
		return nil
	}
	if proposal != "" {
		question += " [" + proposal + "]"
	}
	answer, err := i.caller.Ask(ctx, question+":")
	if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return err
	}
	*value = cmp.Or(answer, proposal)
	if *value == "" {
		return missingAnswer(flag)
	}
	return nil
}

func missingAnswer(flag string) error {
	return fault.New(fault.Usage, "No value for %s was given, and the git remote does not tell it", flag).
		WithHint("Run 'iw init' again with %s", flag)
}

// check holds a new prefix to the Scala iw's stricter rule, so that both tools can read the file.
func (i interview) check(t config.Tracker) error {
	const hint = "Give --team-prefix 2 to 10 capital letters, such as SHOP"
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
