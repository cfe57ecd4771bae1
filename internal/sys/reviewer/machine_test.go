package reviewer_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	"seconder/internal/sys/reviewer"
)

// machine is a scratch home and a checkout. Its PATH has a few tools and no agent CLI, and the rest
// of the environment is empty.
type machine struct {
	t                   *testing.T
	home, bin, checkout string
	cfg                 config.Config
	job                 reviewer.Job
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	m := &machine{t: t, home: filepath.Join(root, "home"), bin: filepath.Join(root, "bin"), checkout: filepath.Join(root, "checkout")}
	m.job = reviewer.Job{Prompt: "Review this patch.", Checkout: m.checkout}
	for _, dir := range []string{m.home, m.bin, m.checkout} {
		must(t, os.Mkdir(dir, 0o700))
	}
	for _, tool := range []string{"cat", "cp", "env", "head", "ls", "sleep", "yes"} {
		path, err := exec.LookPath(tool)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(m.bin, tool)))
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
		must(t, os.Unsetenv(name))
	}
	t.Setenv("HOME", m.home)
	t.Setenv("PATH", m.bin)
	return m
}

func (m *machine) script(path, body string) string {
	m.t.Helper()
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(m.t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

// install puts a script on PATH.
func (m *machine) install(name, body string) { m.script(filepath.Join(m.bin, name), body) }

// define configures the command reviewer "mine".
func (m *machine) define(command ...string) {
	m.cfg.Reviewers = []config.Reviewer{{Name: "mine", Command: command}}
}

func (m *machine) run(name string) record.Run { return reviewer.Run(m.t.Context(), m.cfg, name, m.job) }

// runScript runs a shell script as a command reviewer.
func (m *machine) runScript(body string) record.Run {
	m.define("/bin/sh", "-c", body)
	return m.run("mine")
}

// read returns a file that a reviewer left in the home folder.
func (m *machine) read(name string) string {
	m.t.Helper()
	text, err := os.ReadFile(filepath.Join(m.home, name))
	must(m.t, err)
	return string(text)
}

func (m *machine) write(name, text string) {
	m.t.Helper()
	must(m.t, os.WriteFile(filepath.Join(m.home, name), []byte(text), 0o600))
}

func wantFailure(t *testing.T, run record.Run, failure record.Outcome, phrases ...string) {
	t.Helper()
	if run.Failure != failure || run.Reply != "" && !strings.Contains(run.Reply, "t0ken") {
		t.Errorf("got failure %q (%s) and reply %.80q; want %s, and no reply without the token", run.Failure, run.Cause, run.Reply, failure)
	}
	for _, phrase := range phrases {
		if !strings.Contains(run.Cause, phrase) {
			t.Errorf("the cause %q lacks %q", run.Cause, phrase)
		}
	}
}

func wantReply(t *testing.T, run record.Run, reply string) {
	t.Helper()
	if run.Failure != "" || run.Quota || run.Reply != reply {
		t.Errorf("got failure %q (%s) and reply %.200q; want %.200q", run.Failure, run.Cause, run.Reply, reply)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
