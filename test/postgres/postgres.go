// Package postgres starts a real PostgreSQL on loopback for a test.
package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Server is one cluster, which ends with the test that started it.
type Server struct {
	t        testing.TB
	bin, dir string
	port     int
	owner    *syscall.Credential
	running  *exec.Cmd
}

// Start skips the test where PostgreSQL is not installed, and in CI fails it.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, bin: programs()}
	if s.bin == "" && os.Getenv("CI") != "" {
		t.Fatal("PostgreSQL is not installed; .ci/services installs it")
	} else if s.bin == "" {
		t.Skip("PostgreSQL is not installed, so this is not tested; install it, as with apt-get install postgresql")
	}
	var err error
	// Not the test's own folder, which another user could not enter.
	s.dir, err = os.MkdirTemp("/tmp", "seconder-postgres-")
	s.check(err)
	t.Cleanup(func() {
		s.Kill()
		os.RemoveAll(s.dir)
	})
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		s.check(err)
		uid, _ := strconv.ParseUint(nobody.Uid, 10, 32)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
		s.check(os.Chown(s.dir, int(s.owner.Uid), int(s.owner.Gid)))
	}
	if out, err := s.command("initdb", "-D", "data", "-A", "trust", "-U", "test", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.port = free.Addr().(*net.TCPAddr).Port
	s.check(free.Close())
	s.Restart()
	return s
}

func programs() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		// The other programs are beside the file, and may have no links of their own.
		if file, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(file)
		}
	}
	// Debian keeps them off PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(slices.Max(found))
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// Restart starts the cluster after Kill, and waits until it answers. Its log outlives a killed
// process without fsync, which only a lost machine would need.
func (s *Server) Restart() {
	s.t.Helper()
	s.running = s.command("postgres", "-D", "data", "-p", strconv.Itoa(s.port), "-k", s.dir, "-c", "listen_addresses=127.0.0.1", "-c", "fsync=off", "-c", "max_connections=300")
	s.check(s.running.Start())
	var err error
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if err = execute(s.url("postgres"), "SELECT 1"); err == nil {
			return
		}
	}
	s.check(err)
}

// Kill ends the cluster as a crash would: with no checkpoint, and no word to its clients.
func (s *Server) Kill() {
	if s.running != nil {
		_ = s.running.Process.Signal(syscall.SIGQUIT)
		_ = s.running.Wait()
		s.running = nil
	}
}

// Database makes an empty database, and returns its URL.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	if err := execute(s.url("postgres"), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return s.url(name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://test@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

func execute(url, statements string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	return err
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
