// Package realgitea runs a real Gitea for a test. Its people are those of the mocks in
// package apitest. The caller sees to it that there is no network but loopback.
package realgitea

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

const settings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[repository]
ROOT = %[1]s/repositories
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[log]
LEVEL = Warn
`

// Object is the body of a request.
type Object = map[string]any

// Server has the users Me, Colleague and Stranger, and the organisation acme.
type Server struct {
	// Token is Me's, who is an administrator and so may act as the others.
	Token string

	t    *testing.T
	home *testenv.Home
	site string
}

// Start runs a Gitea until the test ends.
func Start(t *testing.T) *Server {
	home := testenv.NewHome(t)
	port := freePort(t)
	command := []string{"gitea", "--config", home.Write("app.ini", fmt.Sprintf(settings, home.Dir, port))}
	if os.Getuid() == 0 { // as in the namespace of the real agents. Gitea wants an ordinary user
		command = slices.Concat([]string{"unshare", "--map-user=1000", "--map-group=1000"}, command)
	}
	gitea := func(args ...string) string {
		return home.Run(home.Dir, command[0], slices.Concat(command[1:], args)...)
	}
	gitea("migrate")
	gitea("admin", "user", "create", "--admin", "--username", mock.Me, "--email", "dev@example.com", "--random-password", "--must-change-password=false")
	s := &Server{t: t, home: home, site: fmt.Sprintf("http://127.0.0.1:%d", port)}
	s.Token = gitea("admin", "user", "generate-access-token", "--username", mock.Me, "--scopes", "all", "--raw")

	ctx, stop := context.WithCancel(context.Background())
	t.Cleanup(stop)
	process, err := run.Cmd{Name: command[0], Args: append(command[1:], "web"), Dir: home.Dir, Env: home.Env}.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		_ = process.Wait()
	})
	s.await("Gitea to answer", "version")
	for _, user := range []string{mock.Colleague, mock.Stranger} {
		s.Call(mock.Me, "POST", "admin/users", Object{"username": user, "email": user + "@example.com", "password": "made-up-password", "must_change_password": false})
	}
	s.Call(mock.Me, "POST", "orgs", Object{"username": "acme"})
	return s
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Try makes a request of the API as the user.
func (s *Server) Try(user, method, path string, body Object) (gjson.Result, error) {
	data, _ := json.Marshal(body)
	request, err := http.NewRequest(method, s.site+"/api/v1/"+path, bytes.NewReader(data))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header = http.Header{"Authorization": {"token " + s.Token}, "Content-Type": {"application/json"}, "Sudo": {user}}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer reply.Body.Close()
	data, err = io.ReadAll(reply.Body)
	if reply.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %s", method, path, reply.Status, data)
	}
	return gjson.ParseBytes(data), err
}

// Call is Try for a request that must succeed.
func (s *Server) Call(user, method, path string, body Object) gjson.Result {
	s.t.Helper()
	reply, err := s.Try(user, method, path, body)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply
}

// await is more patient than testenv.Eventually: on a busy machine, Gitea takes over a minute to start.
func (s *Server) await(words, path string) {
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		_, err := s.Try(mock.Me, "GET", path, nil)
		if err == nil {
			return
		}
		if time.Since(began) > 3*time.Minute {
			s.t.Fatalf("gave up waiting for %s: %v", words, err)
		}
	}
}

// Repo is a repository of acme, to which Colleague may write.
type Repo struct {
	*Server
	// API is the start of its requests' paths, and Dir is where Gitea keeps its commits.
	API, Dir string

	url string
}

// NewRepo makes an empty repository.
func (s *Server) NewRepo(name string) Repo {
	r := Repo{
		Server: s, API: "repos/acme/" + name, url: s.site + "/acme/" + name + ".git",
		Dir: filepath.Join(s.home.Dir, "repositories/acme", name+".git"),
	}
	s.Call(mock.Me, "POST", "orgs/acme/repos", Object{"name": name, "default_branch": "main"})
	s.Call(mock.Me, "PUT", r.API+"/collaborators/"+mock.Colleague, Object{"permission": "write"})
	return r
}

// Adopt makes it the origin of the repository in dir, and pushes main.
func (r Repo) Adopt(home *testenv.Home, dir string) {
	home.Run(dir, "git", "config", "http.extraHeader", "Authorization: token "+r.Token)
	home.Run(dir, "git", "remote", "add", "origin", r.url)
	home.Run(dir, "git", "push", "-qu", "origin", "main")
	// Gitea hears of a push through a queue, and a repository that it takes for empty has no pull requests.
	r.await("Gitea to see the first push", r.API+"/pulls")
}

// SetCheck reports the check named unit, as CI does.
func (r Repo) SetCheck(commit string, outcome forge.Outcome, description string) error {
	states := map[forge.Outcome]string{forge.Pending: "pending", forge.Failed: "failure", forge.Passed: "success"}
	_, err := r.Try(mock.Me, "POST", r.API+"/statuses/"+commit, Object{"context": "unit", "state": states[outcome], "description": description})
	return err
}
