package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/suggest"
)

// withNearCommands adds to cobra's error for an unknown command those that may have been meant.
func withNearCommands(parent *cobra.Command, err error) error {
	var typed string
	if _, other := fmt.Sscanf(err.Error(), "unknown command %q", &typed); other != nil {
		return err
	}
	var names []string
	for _, cmd := range parent.Commands() {
		spellings := append([]string{cmd.Name()}, cmd.Aliases...)
		if cmd.IsAvailableCommand() && slices.ContainsFunc(spellings, func(name string) bool { return near(typed, name) }) {
			names = append(names, cmd.Name())
		}
	}
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("%w\n\nDid you mean this?\n\t%s", err, strings.Join(names, "\n\t"))
}

// near reports whether typed may be meant for name: it is a prefix of name, or one edit away, or two for a
// long name. Two letters match only as a prefix, or when they are swapped.
func near(typed, name string) bool {
	typed = strings.ToLower(typed)
	if len(typed) >= 2 && strings.HasPrefix(name, typed) {
		return true
	}
	allowed := suggest.Tolerance(name)
	switch {
	case len(typed) > len(name)+allowed:
		return false
	case len(typed) <= 2:
		return len(typed) == 2 && name == typed[1:]+typed[:1]
	}
	return suggest.Distance(typed, name) <= allowed
}
