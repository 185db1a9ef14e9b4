package wording

import (
	"fmt"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/work/initconfig"
)

func (c Console) tellInitconfig(e event.Event) {
	switch e := e.(type) {
	case initconfig.AnswerRefused:
		c.Note("%s", e.Err)
	case initconfig.Detected:
		c.tellDetected(e)
	}
}

func (c Console) tellDetected(e initconfig.Detected) {
	switch {
	case e.Value == "":
		c.Say("Could not detect tracker from git remote")
	case e.Setting == initconfig.TrackerType:
		c.Say("Detected tracker: %s (based on git remote)", e.Value)
	case e.Setting == initconfig.Repository:
		c.Say("Auto-detected repository: %s", e.Value)
	case e.Setting == initconfig.TeamPrefix:
		c.Say("Suggested team prefix: %s", e.Value)
	case e.Setting == initconfig.BaseURL:
		c.Say("Detected self-hosted GitLab at %s", e.Value)
	}
}

func initconfigQuestion(q op.Question) prompt {
	switch q := q.(type) {
	case initconfig.UseTracker:
		return prompt{question: fmt.Sprintf("Use %s? [Y/n]", q.Tracker)}
	case initconfig.EnterSetting:
		if q.Setting == initconfig.TrackerType {
			return trackerMenu()
		}
		if q.Proposal != "" {
			return prompt{question: fmt.Sprintf("Enter %s [%s]:", settingName(q), q.Proposal)}
		}
		return prompt{question: fmt.Sprintf("Enter %s:", settingName(q))}
	}
	return prompt{}
}

func trackerMenu() prompt {
	menu := "Available trackers:"
	for n, title := range initconfig.TrackerMenu {
		menu += fmt.Sprintf("\n  %d. %s", n+1, title)
	}
	return prompt{intro: menu, question: fmt.Sprintf("Select tracker (1 to %d):", len(initconfig.TrackerMenu))}
}

func settingName(q initconfig.EnterSetting) string {
	title := initconfig.TrackerTitle(q.Tracker)
	switch {
	case q.Setting == initconfig.Team:
		return "team/project identifier (e.g., IWLE, TEST)"
	case q.Setting == initconfig.TeamPrefix:
		return "team prefix (2-10 uppercase letters)"
	case q.Setting == initconfig.Repository && q.Tracker == config.GitLab:
		return "GitLab repository (owner/repo or group/subgroup/project format)"
	case q.Setting == initconfig.Repository:
		return title + " repository (owner/repo format)"
	case q.Tracker.HasRepositories():
		return title + " base URL"
	}
	return fmt.Sprintf("%s base URL (e.g., https://%s.example.com)", title, q.Tracker)
}

// Init prints the result of iw init.
func (c Console) Init(report initconfig.Report) {
	c.Say("✓ Configuration created at %s", report.ShortPath)
	if report.KeptSettings {
		c.Say("The file's other settings were kept.")
	}
	title := initconfig.TrackerTitle(report.Tracker.Type)
	c.Brief("Commit it for your team. To try your login to %s: iw issue list", title)
	c.Narrate("\n=== Next steps ===\n%s tracker configured.\n\nRun 'iw doctor' to verify your setup.", title)
}
