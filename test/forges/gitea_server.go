package forges

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	// owner is the administrator, and owns every repository.
	owner    = "acme"
	password = "test-pass-1"
	// GiteaPage is the most items on a page. It is 50 as a rule, and small here so that paging is cheap to test.
	GiteaPage = 10
)

const giteaSettings = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]d
ROOT_URL = http://127.0.0.1:%[1]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = %[2]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$50
[api]
MAX_RESPONSE_ITEMS = %[3]d
DEFAULT_PAGING_NUM = %[3]d
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
`

// giteaServer is one process, with its users.
type giteaServer struct {
	url, token string

	mu    sync.Mutex
	users map[string]bool
	repos int
}

// StartGitea starts a real Gitea on loopback, which ends with the test, and returns its repository acme/shop.
// It skips the test where Gitea is not installed, and in CI fails it. It cannot run in a synctest bubble.
func StartGitea(t testing.TB) *Gitea {
	t.Helper()
	program, err := exec.LookPath(filepath.Join(os.Getenv("SECONDER_TEST_TOOLS"), "gitea", "bin", "gitea"))
	if err != nil {
		program, err = exec.LookPath("gitea")
	}
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("Gitea is not installed; .ci/services installs it")
	} else if err != nil {
		t.Skip("Gitea is not installed, so this is not tested; put gitea on PATH, or set SECONDER_TEST_TOOLS and run .ci/services")
	}
	// Not the test's own folder, which another user could not enter.
	dir, err := os.MkdirTemp("/tmp", "seconder-gitea-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	port := free.Addr().(*net.TCPAddr).Port
	command := giteaIn(t, dir, program, fmt.Sprintf(giteaSettings, port, dir, GiteaPage))
	for _, args := range [][]string{{"migrate"}, {"admin", "user", "create", "--admin", "--username", owner, "--password", password, "--email", "acme@example.com", "--must-change-password=false"}} {
		if out, err := command(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, out)
		}
	}
	log, err := os.Create(filepath.Join(dir, "web.log"))
	check(t, err)
	defer log.Close()
	web := command("web")
	web.Stdout, web.Stderr = log, log
	check(t, free.Close())
	check(t, web.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-web.Process.Pid, syscall.SIGKILL) // The group has its git processes too.
		_ = web.Wait()
	})
	s := &giteaServer{url: fmt.Sprint("http://127.0.0.1:", port), users: map[string]bool{owner: true}}
	for end := time.Now().Add(time.Minute); s.try(owner, "GET", "/user", nil, nil) != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			out, _ := os.ReadFile(log.Name())
			t.Fatalf("Gitea did not start:\n%s", out)
		}
	}
	g := s.newRepo(t)
	s.token = g.NewToken(DriveUser, "write:repository", "write:issue", "read:user")
	return g
}

// giteaIn prepares a folder, and returns how to run Gitea there.
func giteaIn(t testing.TB, dir, program, settings string) func(args ...string) *exec.Cmd {
	check(t, os.WriteFile(filepath.Join(dir, "app.ini"), []byte(settings), 0o644))
	account, err := user.Current()
	check(t, err)
	process := &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 { // Gitea refuses to run as root, and nobody else can reach a program in root's home.
		account, err = user.Lookup("nobody")
		check(t, err)
		uid, _ := strconv.ParseUint(account.Uid, 10, 32)
		process.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
		check(t, exec.Command("cp", program, filepath.Join(dir, "gitea")).Run())
		check(t, exec.Command("chown", "-R", account.Uid, dir).Run())
		program = filepath.Join(dir, "gitea")
	}
	return func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--work-path", dir, "--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + dir, "USER=" + account.Username}, process
		return cmd
	}
}

func (s *giteaServer) try(user, method, path string, body, into any) error {
	content, _ := json.Marshal(body)
	request, err := http.NewRequest(method, s.url+"/api/v1"+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.SetBasicAuth(user, password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if content, err = io.ReadAll(response.Body); err != nil || response.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s as %s: %s %s", method, path, user, response.Status, content)
	} else if into == nil {
		return nil
	}
	return json.Unmarshal(content, into)
}
