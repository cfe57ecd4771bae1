package world

import (
	"regexp"
	"strings"
	"syscall"
)

// Server is a running seconder serve. It has the world's reviewers.
type Server struct {
	*Job
	URL      string
	Database string

	w     *World
	flags []string
}

// Serve starts a server on a free port, with a cache of its own. An empty database is a SQLite file in the world.
func (w *World) Serve(database string, flags ...string) *Server {
	w.t.Helper()
	if database == "" {
		database = w.Path("server.db")
	}
	s := &Server{w: w, Database: database, URL: "http://127.0.0.1:0", flags: append([]string{"--cache", w.jobFolder()}, flags...)}
	s.Restart()
	return s
}

// Restart starts the server again, at the same URL, after it has ended. Flags outweigh its earlier ones.
func (s *Server) Restart(flags ...string) {
	s.w.t.Helper()
	s.flags = append(s.flags, flags...)
	_, address, _ := strings.Cut(s.URL, "://")
	s.Job = s.w.Process().In(s.w.Root).Start("seconder", append([]string{"serve", "--database", s.Database, "--listen", address}, s.flags...)...)
	s.URL = s.logged(`"msg":"serving","url":"([^"]+)"`)
}

// Kill ends a job at once, and waits for that.
func (j *Job) Kill() {
	j.Signal(syscall.SIGKILL)
	<-j.done
}

// logged waits for stderr to match, and returns the pattern's group.
func (j *Job) logged(pattern string) (group string) {
	j.w.t.Helper()
	wanted := regexp.MustCompile(pattern)
	j.w.Until(j.command+" to start", func() bool {
		select {
		case <-j.done:
			j.w.t.Fatalf("it ended: %v", j.SoFar())
		default:
		}
		match := wanted.FindStringSubmatch(j.SoFar().Stderr)
		if match != nil {
			group = match[1]
		}
		return match != nil
	})
	return group
}

// Worker starts seconder worker on the server's database, with an empty cache as on another machine.
func (s *Server) Worker(flags ...string) *Job {
	s.w.t.Helper()
	job := s.w.Process().In(s.w.Root).Start("seconder", append([]string{"worker", "--database", s.Database, "--cache", s.w.jobFolder()}, flags...)...)
	job.logged(`"msg":"(working)"`)
	return job
}

// Admin runs an operator's command at the database, and returns its trimmed output.
func (s *Server) Admin(args ...string) string {
	s.w.t.Helper()
	return strings.TrimSpace(s.w.Process().In(s.w.Root).With("SECONDER_DATABASE="+s.Database).Run("seconder", args...).Exits(0).Stdout)
}

// Guard adds the world's remote as the project "shop".
func (s *Server) Guard() { s.Admin("project", "add", "shop", s.w.Remote) }

// Token returns the secret of a new token for "shop", or of an admin's.
func (s *Server) Token(holder, scope string, flags ...string) string {
	s.w.t.Helper()
	if scope != "admin" {
		flags = append(flags, "--project", "shop")
	}
	return s.Admin(append([]string{"token", "create", holder, "--scope", scope}, flags...)...)
}

// Login returns the actor in a new clone on the branch "work", logged in with a new token. It has a
// user configuration of its own, with no reviewer.
func (s *Server) Login(a *Actor, holder, scope string, flags ...string) *Actor {
	s.w.t.Helper()
	dir := s.w.jobFolder()
	a = a.In(dir).With("XDG_CONFIG_HOME=" + dir + "/config")
	a.Git("clone", "-q", s.w.Remote, "shop")
	a = a.In(dir + "/shop")
	a.Git("switch", "-qc", "work")
	a.With("SECONDER_TOKEN="+s.Token(holder, scope, flags...)).Run("seconder", "login", s.URL).Exits(0)
	return a
}
