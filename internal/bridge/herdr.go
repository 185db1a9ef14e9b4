package bridge

import (
	"context"
	"errors"
	"flag"
	"io"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

// ActAsHerdr serves a hook of herdr's that calls HERDR_BIN_PATH with args.
func ActAsHerdr(ctx context.Context, args []string) error {
	req, err := parseHerdr(args)
	if err != nil {
		return err
	}
	client, found := Find()
	if !found {
		return fault.New(codeFailed, "This is the reporter of an iw bridge, and there is no bridge here").WithHint("Run it under 'iw bridge -- COMMAND'")
	}
	return client.send(ctx, req)
}

func parseHerdr(args []string) (request, error) {
	methods := map[string]string{"report-agent": methodReport, "report-agent-session": methodSession, "release-agent": methodRelease}
	if len(args) < 3 || args[0] != "pane" || methods[args[1]] == "" {
		return request{}, fault.New(codeRefused, "An iw bridge carries only agent reports, not 'herdr %s'", strings.Join(args[:min(2, len(args))], " ")).
			WithHint("Behind it, herdr has only: pane report-agent, pane report-agent-session and pane release-agent")
	}
	req := request{Method: methods[args[1]], Params: params{Pane: port.PaneID(args[2])}}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&req.Params.Source, "source", "", "")
	flags.StringVar(&req.Params.Agent, "agent", "", "")
	flags.StringVar((*string)(&req.Params.State), "state", "", "")
	flags.Uint64Var(&req.Params.Seq, "seq", 0, "")
	for _, dropped := range []string{"message", "agent-session-id", "agent-session-path", "session-start-source"} {
		flags.String(dropped, "", "")
	}
	err := flags.Parse(args[3:])
	if err == nil && flags.NArg() > 0 {
		err = errors.New("unexpected argument " + flags.Arg(0))
	}
	if err != nil {
		failed := fault.New(fault.Usage, "herdr pane %s: %w", args[1], err)
		failed.Exit = 2 // as herdr's
		return req, failed
	}
	return req, nil
}
