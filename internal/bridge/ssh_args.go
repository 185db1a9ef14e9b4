package bridge

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
)

// sshLine is an ssh command line, taken apart as ssh does.
type sshLine struct {
	program string
	// options has one flag in each entry, with its value if it takes one.
	options [][]string
	host    string
	// command is the text for the remote shell, or empty for a login.
	command string
}

// Flags of ssh, by letter.
const (
	valueFlags = "BbcDEeFIiJLlmOoPpQRSWw"
	// noCommandFlags leave no remote command that lives as long as ssh.
	noCommandFlags = "fGNOQsVW"
	// sessionFlags do not belong on iw's own calls.
	sessionFlags = "ntT"
)

// IsSSH reports whether command needs OverSSH.
func IsSSH(command []string) bool { return filepath.Base(command[0]) == "ssh" }

func parseSSH(command []string) (sshLine, error) {
	line := sshLine{program: command[0]}
	rest := command[1:]
	// Options may follow the host too, until -- or the command's first word.
	optionsEnded := false
	for len(rest) > 0 {
		word := rest[0]
		isOption := !optionsEnded && len(word) > 1 && word[0] == '-'
		if !isOption && line.host != "" {
			break
		}
		rest = rest[1:]
		switch {
		case !isOption:
			line.host = word
		case word == "--":
			optionsEnded = true
		default:
			var err error
			rest, err = line.addOptions(word[1:], rest)
			if err != nil {
				return line, err
			}
		}
	}
	if line.host == "" {
		return line, sshUsage("ssh needs a host")
	}
	line.command = strings.Join(rest, " ")
	return line, nil
}

// addOptions reads the letters of one word, such as -vp22. A value that is not in
// the word comes from rest, and what remains of rest is returned.
func (l *sshLine) addOptions(letters string, rest []string) ([]string, error) {
	for i := range len(letters) {
		letter := letters[i : i+1]
		flag := "-" + letter
		switch {
		case strings.Contains(noCommandFlags, letter):
			return nil, sshUsage("A bridge needs ssh to run a command and stay, so it cannot take %s", flag)
		case !strings.Contains(valueFlags, letter):
			l.options = append(l.options, []string{flag})
		case i+1 < len(letters):
			l.options = append(l.options, []string{flag, letters[i+1:]})
			return rest, nil
		case len(rest) > 0:
			l.options = append(l.options, []string{flag, rest[0]})
			return rest[1:], nil
		default:
			return nil, sshUsage("ssh's option %s needs a value", flag)
		}
	}
	return rest, nil
}

func sshUsage(format string, args ...any) error {
	return fault.New(fault.Usage, format, args...).WithHint("Usage: iw bridge -- ssh [OPTIONS] HOST [COMMAND]")
}

// args puts own before the user's options, since ssh keeps the first value of
// each -o, and leaves out the flags whose letters are in without.
func (l sshLine) args(own []string, without string, command ...string) []string {
	args := slices.Clone(own)
	for _, option := range l.options {
		if !strings.Contains(without, option[0][1:]) {
			args = append(args, option...)
		}
	}
	return append(append(args, "--", l.host), command...)
}
