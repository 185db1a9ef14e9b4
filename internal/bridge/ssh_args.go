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
	takeValue = "BbcDEeFIiJLlmOoPpQRSWw"
	// runNothing leave no remote command that lives as long as ssh.
	runNothing = "fGNOQsVW"
	// aboutTheSession do not belong on iw's own calls.
	aboutTheSession = "ntT"
)

// IsSSH reports whether command needs OverSSH.
func IsSSH(command []string) bool { return filepath.Base(command[0]) == "ssh" }

func parseSSH(command []string) (sshLine, error) {
	line, rest := sshLine{program: command[0]}, command[1:]
	bad := func(format string, args ...any) (sshLine, error) {
		return line, fault.New(fault.Usage, format, args...).WithHint("Usage: iw bridge -- ssh [OPTIONS] HOST [COMMAND]")
	}
	// Options may follow the host too, until -- or the command's first word.
	for open := true; len(rest) > 0; {
		word := rest[0]
		isOption := open && len(word) > 1 && word[0] == '-'
		if !isOption && line.host != "" {
			break
		}
		switch rest = rest[1:]; {
		case !isOption:
			line.host = word
		case word == "--":
			open = false
		default:
			for letters := word[1:]; letters != ""; {
				option := []string{"-" + letters[:1]}
				if strings.Contains(runNothing, letters[:1]) {
					return bad("A bridge needs ssh to run a command and stay, so it cannot take %s", option[0])
				}
				valued := strings.Contains(takeValue, letters[:1])
				if letters = letters[1:]; valued && letters != "" {
					option, letters = append(option, letters), ""
				} else if valued && len(rest) > 0 {
					option, rest = append(option, rest[0]), rest[1:]
				} else if valued {
					return bad("ssh's option %s needs a value", option[0])
				}
				line.options = append(line.options, option)
			}
		}
	}
	if line.host == "" {
		return bad("ssh needs a host")
	}
	line.command = strings.Join(rest, " ")
	return line, nil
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
