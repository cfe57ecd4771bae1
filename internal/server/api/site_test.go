package api_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seconder/internal/clone/client"
	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/server"
	"seconder/internal/server/api"
)

// TestMain leaves the server nothing of this machine but git, so that it finds no reviewer.
func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "seconder-api-"))
	for _, program := range []string{"git", "git-upload-pack"} {
		check(os.Symlink(must(exec.LookPath(program)), filepath.Join(home, program)))
	}
	os.Clearenv()
	for name, value := range map[string]string{"HOME": home, "PATH": home, "TMPDIR": home, "GIT_CONFIG_NOSYSTEM": "1"} {
		check(os.Setenv(name, value))
	}
	check(os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = Test\nemail = test@example.invalid\n"), 0o644))
	code := m.Run()
	os.RemoveAll(home)
	os.Exit(code)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// site is a server on loopback with no worker. Its projects "shop" and "mill" have one upstream,
// whose policy asks for standing reviewers.
type site struct {
	t         *testing.T
	backend   *server.Server
	server    *api.Server
	url       string
	dir, main string
	// drain tells the handler that the server is shutting down, and leaves it listening.
	drain func()
}

func newSite(t *testing.T, rate float64, door api.Door) *site {
	t.Parallel()
	s := &site{t: t, dir: t.TempDir()}
	check(os.Mkdir(s.path("work"), 0o755))
	s.git("", "init", "-qb", "main")
	s.main = s.commit(".seconder.yml", "review: {by: [\"role:reviewer\"]}\n")
	s.git("", "clone", "-q", "--bare", ".", s.path("upstream.git"))

	file := must(os.Create(s.path("log")))
	log := slog.New(slog.NewJSONHandler(file, nil))
	s.backend = must(server.Open(t.Context(), server.Options{Database: s.path("server.db"), Cache: s.path("cache"), Log: log}))
	for _, name := range []string{"shop", "mill"} {
		must(s.backend.AddProject(t.Context(), ops.Project{Name: name, Upstream: s.path("upstream.git")}))
	}
	var serving context.Context
	serving, s.drain = context.WithCancel(t.Context())
	s.server = api.New(serving, s.backend, rate)
	door.Address = "127.0.0.1:0"
	listener, url, err := door.Listen()
	check(err)
	s.url = url
	ended := make(chan error)
	go func() { ended <- api.Serve(t.Context(), listener, s.server, log, time.Second) }()
	t.Cleanup(func() { check(errors.Join(<-ended, s.backend.Close(), file.Close())) })
	return s
}

func plainSite(t *testing.T) *site { return newSite(t, 1e6, api.Door{}) }

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) git(stdin string, args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = s.path("work"), strings.NewReader(stdin), os.Stderr
	return string(must(cmd.Output()))
}

func (s *site) commit(file, text string) string {
	check(os.WriteFile(s.path("work/"+file), []byte(text), 0o644))
	s.git("", "add", "-A")
	s.git("", "commit", "-qm", "change")
	return strings.TrimSpace(s.git("", "rev-parse", "HEAD"))
}

// change commits a file on main, and returns the proposal with its pack.
func (s *site) change(file, text string) (record.Proposal, []byte) {
	s.git("", "checkout", "-q", "--detach", s.main)
	head := s.commit(file, text)
	return record.Proposal{Target: "refs/heads/main", Tip: s.main, PolicyCommit: s.main, Head: head, Branch: "work"}, s.pack(head)
}

func (s *site) pack(head string) []byte {
	return []byte(s.git(head+"\n^"+s.main+"\n", "pack-objects", "--revs", "--stdout", "-q"))
}

func (s *site) token(holder string, scope record.Scope, project string) ops.Token {
	if scope == record.ScopeAdmin {
		project = ""
	}
	return must(s.backend.CreateToken(s.t.Context(), ops.Token{Holder: holder, Scope: scope, Project: project}))
}

func (s *site) client(holder string, scope record.Scope) *client.Client {
	return &client.Client{URL: s.url, Project: "shop", Secret: s.token(holder, scope, "shop").Secret}
}

// stored describes all that the server keeps: its rows, and the files of its stores.
func (s *site) stored() string {
	db := must(sql.Open("sqlite", s.path("server.db")+"?_pragma=busy_timeout(10000)"))
	defer db.Close()
	var all strings.Builder
	for _, table := range []string{"records", "texts", "projects", "tokens", "tokens WHERE revoked > 0", "river_job"} {
		var rows int
		check(db.QueryRow("SELECT count(*) FROM " + table).Scan(&rows))
		fmt.Fprintf(&all, "%d %s\n", rows, table)
	}
	for _, objects := range must(filepath.Glob(s.path("cache/*/store.git/objects"))) {
		check(filepath.WalkDir(objects, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && filepath.Base(filepath.Dir(path)) != "info" {
				fmt.Fprintln(&all, path)
			}
			return err
		}))
	}
	return all.String()
}

// storesNothing returns a check that the server keeps what it keeps now.
func (s *site) storesNothing() func() {
	before := s.stored()
	return func() {
		s.t.Helper()
		if after := s.stored(); after != before {
			s.t.Errorf("the server had\n%sand has\n%s", before, after)
		}
	}
}

// request sends a body as it is, with headers as pairs of a name and a value.
func (s *site) request(method, path string, body io.Reader, headers ...string) (status int, answer string) {
	req := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, body))
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	res := must(http.DefaultClient.Do(req))
	defer res.Body.Close()
	return res.StatusCode, string(must(io.ReadAll(res.Body)))
}

func (s *site) post(secret string, route ops.Route, body string, headers ...string) (status int, answer string) {
	if secret != "" {
		headers = append([]string{"Authorization", "Bearer " + secret}, headers...)
	}
	return s.request(http.MethodPost, route.Path("shop"), bytes.NewBufferString(body), headers...)
}

func text(value any) string { return string(must(json.Marshal(value))) }

// call makes a request that must succeed.
func call[In, Out any](t *testing.T, c *client.Client, op ops.Op[In, Out], in In, pack []byte) Out {
	t.Helper()
	out, err := client.Call(t.Context(), c, op, in, pack)
	if err != nil {
		t.Fatalf("%s: %v", op.Name, err)
	}
	return out
}

// refused makes a request that must get the status, with a detail that holds says.
func refused[In, Out any](t *testing.T, c *client.Client, op ops.Op[In, Out], in In, pack []byte, status int, says string) {
	t.Helper()
	_, err := client.Call(t.Context(), c, op, in, pack)
	if p, ok := errors.AsType[*ops.Problem](err); !ok || p.Status != status || !strings.Contains(p.Detail, says) {
		t.Errorf("%s: want %d with %q, got %s: %v", op.Name, status, says, text(p), err)
	}
}
