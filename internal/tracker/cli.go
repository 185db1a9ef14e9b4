package tracker

import (
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
)

// CLI runs 'issue' commands of gh or glab, with the Scala iw's calls and words.
type CLI struct {
	Client *apiclient.CLIClient
	// Purpose completes "You need to authenticate before ...".
	Purpose string
}

// Run checks the login, and then runs the program.
func (c CLI) Run(ctx context.Context, args ...string) (string, error) {
	if err := c.Client.CheckLogin(ctx); err != nil {
		return "", c.advise(err)
	}
	out, err := c.Client.Command(ctx, args...)
	return out, c.advise(err)
}

// Create runs a command that prints a new issue's address last.
func (c CLI) Create(ctx context.Context, prefix string, args ...string) (Issue, error) {
	out, err := c.Run(ctx, args...)
	if err != nil {
		return Issue{}, err
	}
	words := strings.Fields(apiclient.Text(out))
	if len(words) == 0 {
		return Issue{}, c.unexpected("Empty response from " + c.Client.CLI.Program + " CLI")
	}
	address := words[len(words)-1]
	number := path.Base(address)
	if _, err := strconv.Atoi(number); err != nil || !strings.Contains(address, "://") {
		return Issue{}, c.unexpected("Unexpected response format: " + apiclient.Line(out))
	}
	return Issue{Key: prefix + "-" + number, ID: number, URL: address}, nil
}

func (c CLI) unexpected(message string) error {
	return fault.New(apiclient.CodeFailed, "%s", message).WithHint("See on %s whether the issue was made before you try again", c.Client.Name)
}

const (
	adviceInstall = `
The %[1]s tracker requires the %[2]s CLI tool.

Install %[2]s CLI:
  %[3]s

After installation, authenticate with:
  %[2]s auth login`

	adviceLogIn = `
You need to authenticate with %[1]s before %[3]s.

Run this command to authenticate:
  %[2]s auth login

Follow the prompts to sign in with your %[1]s account.`
)

func (c CLI) advise(err error) error {
	program := c.Client.CLI
	switch {
	case fault.Is(err, apiclient.CodeNoCLI):
		return fault.From(err).WithHint(adviceInstall, c.Client.Name, program.Program, program.Homepage)
	case fault.Is(err, apiclient.CodeLoggedOut):
		return fault.From(err).WithHint(adviceLogIn, c.Client.Name, program.Program, c.Purpose)
	}
	return err
}
