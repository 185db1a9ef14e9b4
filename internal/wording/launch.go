package wording

import (
	"cmp"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/launch"
)

func (c Console) tellLaunch(e event.Event) {
	switch e := e.(type) {
	case launch.InitialisingSubmodule:
		c.Say("Initialising submodule %s...", e.Path)
	case launch.CopyingFiles:
		c.Note("Copying files: %d so far...", e.Done)
	case launch.FilesAdded:
		if len(e.Copied) > 0 {
			c.Say("Copied %s", ui.FirstFew(e.Copied))
		}
		if len(e.Linked) > 0 {
			c.Say("Linked %s", ui.FirstFew(e.Linked))
		}
	case launch.WorkspaceProgress:
		c.tellWorkspaceProgress(e)
	case launch.PaneBusy:
		c.Say("Leaving the pane '%s' of %s alone, since a program is running there", e.Name, e.Key)
	case launch.WaitingForSetup:
		c.Say("Waiting for the setup of %s...", e.Key)
	case launch.ActionWaits:
		if e.Joined {
			c.Note("%s is waiting in %s with an earlier prompt. It gets both, in order", e.Agent, e.Key)
		} else {
			c.Note("An earlier action is waiting in %s. This one starts when that has ended", e.Key)
		}
	case launch.ActionSent:
		c.tellActionSent(e)
	case launch.PromptIgnored:
		c.tellPromptIgnored(e)
	case launch.AgentAlreadyRunning:
		c.Say("%s is already running in '%s'", e.Kind, e.Workspace)
	case launch.PromptSent:
		c.Say("Prompt sent to %s in '%s'", e.Kind, e.Workspace)
	case launch.HandingOver:
		c.Say("Handing %s over from %s to %s, with %s", e.Key, e.From, e.To, handedOver(e))
	case launch.NotHandedOver:
		c.Note("%s %s, so %s starts beside it without the task. To hand over, run 'iw close %s --yes', and then 'iw open %[4]s --agent %[3]s'", e.From, e.Reason, e.To, e.Key)
	case launch.Resuming:
		c.Say("Resuming %s in '%s'...", e.Agent, e.Workspace)
	case launch.NoNeedToResume:
		c.Say("An agent is already running in %s", e.Key)
	case launch.ConversationFound:
		c.Say("%s has a conversation with %s. Go on with it: iw open %[1]s --resume", e.Key, e.Kind)
	}
}

func handedOver(e launch.HandingOver) string {
	parts := []string{"no task on record", ui.Count(e.Commits, "commit"), "no last answer"}
	if e.Task {
		parts[0] = "the task"
	}
	if e.Answer {
		parts[2] = "the last answer"
	}
	return parts[0] + ", " + parts[1] + " and " + parts[2]
}

func (c Console) tellWorkspaceProgress(e launch.WorkspaceProgress) {
	noun := e.Backend.Noun
	name := e.Workspace.Name
	switch {
	case e.Stage == launch.Creating && e.NewWorktree:
		c.Narrate("Creating %s %s '%s'...", e.Backend.Name, noun, name)
	case e.Stage == launch.Creating:
		c.Narrate("Creating %s '%s' for existing worktree...", noun, name)
	case e.Stage == launch.Created && e.NewWorktree:
		c.Narrate("%s %s created", ui.Capitalised(e.Backend.Name), noun)
	case e.Stage == launch.Created:
		c.Narrate("%s created", ui.Capitalised(noun))
	case e.Stage == launch.AlsoOpen:
		c.Say("%s is also open in the %s %s '%s'. What runs there stays there; 'iw close %[1]s' closes both", e.Key, e.Backend.Name, noun, name)
	case e.Stage == launch.FirstPaneBusy:
		c.Say("A program is running in the first pane of '%s', so using a new tab", name)
	case e.Stage == launch.AlreadyCurrent:
		c.Say("Already in %s '%s'", noun, name)
	case e.Stage == launch.Ready:
		c.Brief("%s '%s' is open. Go there with: iw open %s", ui.Capitalised(noun), name, run.Quote(e.Key))
		c.Narrate("%s '%s' is ready. Get there with 'iw open %s', or: %s", ui.Capitalised(noun), name, e.Key, e.Backend.Reach(e.Workspace))
	case e.Stage == launch.Switching:
		c.Say("Switching to %s '%s'...", noun, name)
	case e.Stage == launch.Attaching && e.NewWorktree:
		c.Say("Attaching to %s...", noun)
	case e.Stage == launch.Attaching:
		c.Say("Attaching to %s '%s'...", noun, name)
	}
}

func (c Console) tellActionSent(e launch.ActionSent) {
	verb := "ready"
	if e.To.NewWorktree {
		verb = "created"
	}
	c.Narrate("%s '%s' %s and hook command sent", ui.Capitalised(e.To.Backend.Noun), e.To.Workspace.Name, verb)
	switch action := cmp.Or(e.Agent, "The action"); {
	case e.Resumed: // launch.Resuming has said so
	case e.AfterSetup:
		c.Brief("%s starts in %s once setup has succeeded", action, e.To.Key)
	default:
		c.Brief("%s is starting in %s", action, e.To.Key)
	}
}

// tellPromptIgnored prints the Scala iw's warning on stdout, as that did. With --json it goes to stderr.
func (c Console) tellPromptIgnored(e launch.PromptIgnored) {
	const ignored = "--prompt ignored: no session action hook installed"
	if c.JSON {
		c.Warn(ignored)
	}
	c.Narrate("Warning: " + ignored)
	c.Brief("Warning: the prompt was not used, since no agent was launched")
	switch {
	case len(e.Installed) > 0:
		c.Note("Installed agents: %s. Choose one with 'iw open %s --agent %s --prompt TEXT', or for good with 'agent = %[3]s' in your config",
			strings.Join(e.Installed, ", "), e.Key, e.Installed[0])
	case len(e.Kinds) > 0:
		c.Note("None of %s is installed. Install one and give --agent NAME, or set hooks.action in your config", strings.Join(e.Kinds, ", "))
	}
}

func launchQuestion(q op.Question) prompt {
	trust, ok := q.(launch.TrustPullRequest)
	if !ok {
		return prompt{}
	}
	return prompt{
		intro:    trust.Key + " is a pull request, which may be a stranger's code.",
		question: "Copy your files into it, and run hooks, panes and agents there?",
	}
}

// Pane prints the result of iw pane.
func (c Console) Pane(report launch.PaneReport) {
	switch {
	case report.Open && report.WasOpen:
		c.Say("Pane '%s' is already open in '%s'", report.Name, report.Workspace)
	case report.Open:
		c.Say("Opened pane '%s' in '%s'", report.Name, report.Workspace)
	case report.WasOpen:
		c.Say("Closed pane '%s'", report.Name)
	default:
		c.Say("Pane '%s' is not open", report.Name)
	}
}
