package contract

import (
	"testing"

	"github.com/iterative-works/iw/port"
)

var cases = []struct {
	name string
	test func(*testing.T, *world)
}{
	{"DescribeAndProbe", describeAndProbe},
	{"NothingIsOpen", nothingIsOpen},
	{"CreateCloseAndCreateAgain", createCloseAndCreateAgain},
	{"CreateRefusesAMissingFolder", createRefusesAMissingFolder},
	{"NamesAndFoldersAreText", namesAndFoldersAreText},
	{"ThirtyAtOnce", thirtyAtOnce},
	{"AnnotateTakesAnyText", annotateTakesAnyText},
	{"NotifyTakesAnyText", notifyTakesAnyText},

	{"APrefixIsAnotherName", aPrefixIsAnotherName},
	{"ARenamedWorkspaceIsStillFound", aRenamedWorkspaceIsStillFound},
	{"ARenamedWorkspaceIsStillFoundBesideTheMainCheckout", besideTheMainCheckout(aRenamedWorkspaceIsStillFound)},
	{"CloseAfterTheFolderHasGone", closeAfterTheFolderHasGone},
	{"CloseAfterTheFolderHasGoneBesideTheMainCheckout", besideTheMainCheckout(closeAfterTheFolderHasGone)},
	{"AMovedWorktreeKeepsItsWorkspace", aMovedWorktreeKeepsItsWorkspace},
	{"AMovedWorktreeKeepsItsWorkspaceBesideTheMainCheckout", besideTheMainCheckout(aMovedWorktreeKeepsItsWorkspace)},
	{"AWorkspaceMadeByHandIsFoundByName", aWorkspaceMadeByHandIsFoundByName},
	{"AWorkspaceThatSitsInTheFolderIsLeftAlone", aWorkspaceThatSitsInTheFolderIsLeftAlone},
	{"AWorkspaceThatSitsInTheFolderIsLeftAloneBesideTheMainCheckout", besideTheMainCheckout(aWorkspaceThatSitsInTheFolderIsLeftAlone)},
	{"RenameKeepsTheWorkspaceAndTakesNoOthersName", renameKeepsTheWorkspaceAndTakesNoOthersName},
	{"AnotherCloneGetsASuffix", anotherCloneGetsASuffix},
	{"TwinsAreToldApartByFolderOrListed", twinsAreToldApartByFolderOrListed},

	{"OnlyFocusMovesTheClient", onlyFocusMovesTheClient},
	{"FocusFromOutsideNeedsATerminal", focusFromOutsideNeedsATerminal},
	{"FocusAttachesUntilTheUserDetaches", focusAttachesUntilTheUserDetaches},
	{"CurrentIsTheCallersWhateverHasFocus", currentIsTheCallersWhateverHasFocus},

	{"SendIsLiteral", sendIsLiteral},
	{"SendStaysInTheWorkspace", sendStaysInTheWorkspace},
	{"PanePIDAndClearLine", panePIDAndClearLine},
	{"AnIDThatIsNoPaneReachesNone", anIDThatIsNoPaneReachesNone},
	{"ClosePaneSparesOtherPanes", closePaneSparesOtherPanes},
	{"OpenPaneRefusesBadInput", openPaneRefusesBadInput},
	{"ReadGivesTheLastLinesUnwrapped", readGivesTheLastLinesUnwrapped},
	{"ScreensShowRowsColoursAndTitle", screensShowRowsColoursAndTitle},
	{"KeysAndPastesArriveAsTyped", keysAndPastesArriveAsTyped},
	{"LookingSendsAFullScreenProgramNothing", lookingSendsAFullScreenProgramNothing},
	{"OpenAndClosePaneRight", openAndClosePane(port.Right)},
	{"OpenAndClosePaneDown", openAndClosePane(port.Down)},
	{"OpenAndClosePaneTab", openAndClosePane(port.Tab)},

	{"AgentStateAndSeq", agentStateAndSeq},
	{"LookingAtAnAgentIsNoChange", lookingAtAnAgentIsNoChange},
	{"PromptRefusesABlockedAgent", promptRefusesABlockedAgent},
	{"WatchOutlastsARestartAndEnds", watchOutlastsARestartAndEnds},
	// A backend may prompt a kind of agent that it knows in another way.
	{"PromptIsOneMessageToAKnownKind", promptIsOneMessage("claude")},
	{"PromptIsOneMessageToAnUnknownKind", promptIsOneMessage("robot")},
}
