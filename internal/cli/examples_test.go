package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func parse(args []string) error {
	cmd, args, err := Tree().Find(args)
	if err == nil {
		err = cmd.ParseFlags(args)
	}
	if err == nil {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	return err
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	calls := regexp.MustCompile(`\biw ((?:"[^"\n]*"|'[^'\n]*'|[^"'|&;<>)#\n])+)`)
	words := regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of '%s' has no example that uses it", cmd.CommandPath())
		}
		for _, call := range calls.FindAllStringSubmatch(cmd.Example, -1) {
			if err := parse(words.FindAllString(call[1], -1)); err != nil {
				t.Errorf("the example 'iw %s' is not understood: %v", call[1], err)
			}
		}
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				check(sub)
			}
		}
	}
	check(Tree())
}
