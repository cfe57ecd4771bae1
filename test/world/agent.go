package world

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// agent is a shell that runs under an agent's name. Commands are its descendants.
type agent struct{ input io.Writer }

// IsAgent reports whether name is one of the agent CLIs that seconder knows.
func IsAgent(name string) bool { return markers(name, "") != nil }

func markers(kind, session string) []string {
	return map[string][]string{
		"claude":   {"CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=" + session},
		"codex":    {"CODEX_VERSION=0.177.3", "CODEX_CI=1", "CODEX_THREAD_ID=" + session, "CODEX_SESSION_ID=" + session},
		"gemini":   {"GEMINI_CLI=1", "GEMINI_CLI_IN_SHELL=1"},
		"copilot":  {"COPILOT_CLI=1", "COPILOT_AGENT_SESSION_ID=" + session},
		"opencode": {"OPENCODE=1", "AGENT=1"},
	}[kind]
}

func (w *World) startAgent(kind string) *agent {
	w.t.Helper()
	program := filepath.Join(w.jobFolder(), kind)
	w.check(os.Symlink(filepath.Join(w.tools, "bash"), program))
	shell := exec.Command(program, "--norc", "-s")
	shell.Dir, shell.Env = w.Root, []string{}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := shell.StdinPipe()
	w.check(err)
	w.check(shell.Start())
	w.t.Cleanup(func() {
		_ = shell.Process.Kill()
		_ = shell.Wait()
	})
	// Each command now gets a process group of its own, and does not ignore an interrupt.
	// With no terminal, bash refuses the same option on its command line.
	_, err = io.WriteString(input, "set -m\n")
	w.check(err)
	return &agent{input}
}

// start has the agent run cmd on the files in dir. A shell between the two reports, through a named
// pipe, its process group and then the command's exit code.
func (a *agent) start(cmd *exec.Cmd, dir string) (group int, wait func() int, err error) {
	pipe, script := filepath.Join(dir, "pipe"), filepath.Join(dir, "script")
	text := fmt.Sprintf("trap : HUP INT TERM\n(echo $$ >&3 && cd %s && exec /usr/bin/env -i %s %s 3>&-) 3>&1 <%s >%s 2>%s\necho $?\n",
		quote(cmd.Dir), quote(cmd.Env...), quote(append([]string{cmd.Path}, cmd.Args[1:]...)...),
		quote(dir+"/stdin"), quote(dir+"/stdout"), quote(dir+"/stderr"))
	if err := os.WriteFile(script, []byte(text), 0o644); err != nil {
		return 0, nil, err
	}
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return 0, nil, err
	}
	if _, err := fmt.Fprintf(a.input, "/bin/sh %s >%s &\n", quote(script), quote(pipe)); err != nil {
		return 0, nil, err
	}
	// A plain blocking read, because on macOS Go's poller misses the end of a named pipe.
	fd, err := syscall.Open(pipe, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return 0, nil, err
	}
	reports := os.NewFile(uintptr(fd), pipe)
	lines := bufio.NewScanner(reports)
	lines.Scan()
	if group, err = strconv.Atoi(lines.Text()); err != nil {
		reports.Close()
		return 0, nil, fmt.Errorf("the agent did not start the command: %w", err)
	}
	return group, func() int {
		defer reports.Close()
		lines.Scan()
		code, err := strconv.Atoi(lines.Text())
		if err != nil {
			return signalled + int(syscall.SIGKILL)
		}
		return code
	}, nil
}

func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
