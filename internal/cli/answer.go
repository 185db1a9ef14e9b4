package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/port"
)

func answerCommand(a *app) *cobra.Command {
	var (
		opts talk.AnswerRequest
		keys []string
	)
	cmd := &cobra.Command{
		Use:   "answer KEY [CHOICE]",
		Short: "Show or answer the question of an issue's agent",
		Long: `Shows the open question and its choices. CHOICE is yes, no or a choice's number; yes allows
only this one request. iw checks that the question is still the same, and that it goes away.
--to takes the ID that iw printed with a question. iw then answers that question and no other.
--keys presses the keys that follow it, also where iw sees no question. If the question may not
be the one that you mean, iw presses nothing, unless the key only closes it, as Esc does.`,
		Example: `  iw answer SHOP-12
  iw answer SHOP-12 no
  iw answer SHOP-12 --to 7ee6958669ff77ea yes
  iw answer SHOP-12 --keys down enter`,
		Args: keyThen(func(cmd *cobra.Command, args []string) (err error) {
			switch {
			case cmd.Flags().Changed("to") && !isQuestionID(opts.To):
				err = fmt.Errorf("'%s' is not the ID of a question. 'iw answer KEY' prints the ID, and its JSON has it as question.id", opts.To)
			case keys != nil:
				opts.Keys, err = parseKeys(slices.Concat(keys, args[1:]))
			case len(args) > 2:
				err = errors.New("answer takes one choice: yes, no or a number. A message goes with 'iw send'")
			case len(args) == 2:
				opts.Choice, err = parseChoice(args[1])
			}
			return err
		}),
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			issue, err := p.FindPresent(ctx, args[0])
			if err != nil {
				return err
			}
			opts.FromAgent = talk.CallingAgent(ctx, p)
			result, err := talk.Answer(ctx, p, a.caller(), issue, opts)
			if err == nil {
				a.words().Answered(result)
			}
			return a.emit(result, err)
		}),
	}
	addAgentFlag(cmd, &opts.Agent)
	cmd.Flags().StringVar(&opts.To, "to", "", "answer only if the open question has this `ID`")
	cmd.Flags().StringArrayVar(&keys, "keys", nil, "press the keys `NAME...`: "+port.KeyNames)
	return cmd
}

// noteQuestion is for a command that is about to print an agent's question. iw answer then
// refuses any question that has taken its place.
func (a *app) noteQuestion(ctx context.Context, issue *project.Checkout, report *project.AgentReport) {
	if err := talk.NotePrinted(ctx, a.caller(), issue, report); err != nil {
		a.ui.Warn("iw could not remember the question in %[1]s: %[2]s. Look again with 'iw answer %[1]s' before you answer it", issue.Key, err)
	}
}

// noteQuestionsInJSON is noteQuestion for the rows of a table, which have their questions only as JSON.
func (a *app) noteQuestionsInJSON(ctx context.Context, rows ...list.Row) {
	if !a.ui.JSON {
		return
	}
	for _, row := range rows {
		a.noteQuestion(ctx, row.Issue(), row.Agent)
	}
}

func isQuestionID(word string) bool { return regexp.MustCompile(`^[0-9a-f]{16}$`).MatchString(word) }

func parseChoice(word string) (string, error) {
	switch choice := strings.ToLower(word); choice {
	case "yes", "y":
		return "yes", nil
	case "no", "n":
		return "no", nil
	}
	if _, err := strconv.ParseUint(word, 10, 16); err != nil {
		return "", fmt.Errorf("'%s' is not a choice: use yes, no or a number. A message goes with 'iw send'", word)
	}
	return word, nil
}

// parseKeys also takes lists in one argument, and tmux's spellings.
func parseKeys(args []string) ([]port.Key, error) {
	spellings := strings.NewReplacer("escape", "esc", "return", "enter", "bspace", "backspace", "btab", "shift+tab", "c-", "ctrl+", "ctrl-", "ctrl+")
	var keys []port.Key
	for _, arg := range args {
		names := strings.Fields(strings.ReplaceAll(arg, ",", " "))
		if len(names) == 0 {
			names = []string{arg}
		}
		for _, name := range names {
			key := port.Key(name)
			if !key.Valid() {
				key = port.Key(spellings.Replace(strings.ToLower(name)))
			}
			if !key.Valid() {
				return nil, fmt.Errorf("unknown key '%s': use %s", name, port.KeyNames)
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}
