package apitest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/run"
)

// CLI is a client of this Host through gh or glab: the real one under
// 'make test-forge', and otherwise a stand-in that knows the commands that iw runs.
func (h *Host) CLI(client func(apiclient.Site, []string) *apiclient.CLIClient) *apiclient.CLIClient {
	c := client(h.Site, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + run.Getenv(h.Env, "GH_CONFIG_DIR")}, h.Env...))
	if !h.realCLI {
		c.CLI.Run = func(cmd run.Cmd, ctx context.Context) error {
			if err := (standIn{h, cmd}).run(ctx); err != nil {
				fmt.Fprintln(cmd.Stderr, err)
				return &run.Error{Program: cmd.Name, Code: 1}
			}
			return nil
		}
	}
	return c
}

type standIn struct {
	host *Host
	run.Cmd
}

func (s standIn) flag(name string) string { return s.Args[slices.Index(s.Args, name)+1] }

func (s standIn) run(ctx context.Context) error {
	switch s.Name + " " + s.Args[0] + " " + s.Args[1] {
	case "gh api --include", "glab api --include":
		return s.api(ctx)
	case "gh auth status", "glab auth status":
		if _, err := s.call(ctx, http.MethodGet, "user", nil); err != nil {
			return errors.New("X Failed to log in: the token is invalid") //nolint:staticcheck // gh's words
		}
		return nil
	case "gh issue view":
		reply, err := s.graphql(ctx, "query IssueByNumber", object{"number": s.Args[2]})
		return s.print(reply.Get("data.repository.issue.{number,title,state,body,\"assignees\":assignees.nodes}").Raw, err)
	case "gh issue create":
		reply, err := s.graphql(ctx, "mutation IssueCreate", object{"input": object{"title": s.flag("--title"), "body": s.flag("--body")}})
		return s.print(reply.Get("data.createIssue.issue.url").String(), err)
	case "glab issue view":
		reply, err := s.call(ctx, http.MethodGet, "projects/"+url.PathEscape(s.flag("--repo"))+"/issues/"+s.Args[2], nil)
		return s.print(reply.Raw, err)
	case "glab issue create":
		body := object{"title": s.flag("--title"), "description": s.flag("--description")}
		reply, err := s.call(ctx, http.MethodPost, "projects/"+url.PathEscape(s.flag("--repo"))+"/issues", body)
		return s.print(reply.Get("web_url").String(), err)
	}
	return fmt.Errorf("unknown command %q", s.Args)
}

func (s standIn) print(text string, err error) error {
	if err == nil {
		_, err = fmt.Fprintln(s.Stdout, text)
	}
	return err
}

func (s standIn) api(ctx context.Context) error {
	reply, err := s.send(ctx, s.flag("--method"), s.Args[4], s.Stdin)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	fmt.Fprintf(s.Stdout, "%s %s\n", reply.Proto, reply.Status)
	_ = reply.Header.Write(s.Stdout)
	fmt.Fprint(s.Stdout, "\r\n")
	if _, err = io.Copy(s.Stdout, reply.Body); err == nil && reply.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: HTTP %d", s.Name, reply.StatusCode)
	}
	return err
}

func (s standIn) graphql(ctx context.Context, operation string, variables object) (gjson.Result, error) {
	return s.call(ctx, http.MethodPost, "graphql", object{"query": operation, "variables": variables})
}

func (s standIn) call(ctx context.Context, method, path string, body object) (gjson.Result, error) {
	data, _ := json.Marshal(body)
	reply, err := s.send(ctx, method, path, bytes.NewReader(data))
	if err != nil {
		return gjson.Result{}, err
	}
	defer reply.Body.Close()
	data, err = io.ReadAll(reply.Body)
	parsed := gjson.ParseBytes(data)
	switch {
	case reply.StatusCode >= http.StatusBadRequest:
		err = fmt.Errorf("HTTP %d: %s", reply.StatusCode, parsed.Get("message"))
	case parsed.Get("errors").Exists():
		err = fmt.Errorf("GraphQL: %s", parsed.Get("errors.0.message"))
	}
	return parsed, err
}

func (s standIn) send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	root := choose(path == "graphql", "/api/", choose(s.Name == "gh", "/api/v3/", "/api/v4/"))
	request, err := http.NewRequestWithContext(ctx, method, s.host.Site.String()+root+path, body)
	if err != nil {
		return nil, err
	}
	variable, _, _ := strings.Cut(s.host.service.login[0], "=")
	request.Header.Set("Authorization", strings.Replace(s.host.service.value, Token, run.Getenv(s.Env, variable), 1))
	return s.host.server.Client().Do(request)
}
