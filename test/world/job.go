package world

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// signalled plus a signal's number is the exit code of a command that the signal ended.
const signalled = 128

// Job is a command that has been started. One that outlasts the test is killed.
type Job struct {
	w       *World
	command string
	// dir holds the files stdin, stdout, stderr and terminal.
	dir    string
	screen bool
	group  int
	done   chan struct{}
	code   int
}

// Start starts a program in the background.
func (a *Actor) Start(program string, args ...string) *Job {
	w := a.w
	w.t.Helper()
	cmd := a.Command(program, args...)
	_, err := os.Stat(cmd.Dir)
	w.check(err)
	j := &Job{w: w, command: strings.Join(cmd.Args, " "), dir: w.jobFolder(), screen: a.person && a.Screen, done: make(chan struct{})}
	w.check(os.WriteFile(filepath.Join(j.dir, "stdin"), []byte(a.Stdin), 0o644))

	var wait func() int
	if a.agent != nil {
		j.group, wait, err = a.agent.start(cmd, j.dir)
	} else {
		j.group, wait, err = a.startChild(cmd, j.dir)
	}
	w.check(err)
	go func() {
		j.code = wait()
		close(j.done)
	}()
	w.t.Cleanup(func() {
		j.Signal(syscall.SIGKILL)
		<-j.done
	})
	return j
}

func (a *Actor) startChild(cmd *exec.Cmd, dir string) (group int, wait func() int, err error) {
	files := map[string]*os.File{}
	for _, name := range []string{"stdin", "stdout", "stderr"} {
		if files[name], err = os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE, 0o644); err != nil {
			return 0, nil, err
		}
		defer files[name].Close()
	}
	if !a.person || !a.Screen {
		cmd.Stdout, cmd.Stderr = files["stdout"], files["stderr"]
	}
	watched := make(chan struct{})
	if a.person {
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 100})
		if err != nil {
			return 0, nil, err
		}
		go func(waits string, answers map[string]string) {
			defer close(watched)
			watch(terminal, filepath.Join(dir, "terminal"), waits, answers)
		}(a.Waits, map[string]string{"[y/N]": a.Answer, "oken for http": a.Token})
	} else {
		close(watched)
		cmd.Stdin, cmd.SysProcAttr = files["stdin"], &syscall.SysProcAttr{Setsid: true}
		if err := cmd.Start(); err != nil {
			return 0, nil, err
		}
	}
	return cmd.Process.Pid, func() int {
		_ = cmd.Wait()
		select {
		case <-watched:
		case <-time.After(5 * time.Second): // A process that was left behind holds the terminal open.
		}
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			return signalled + int(status.Signal())
		}
		return cmd.ProcessState.ExitCode()
	}, nil
}

// watch copies what a terminal shows to a file, and types the answer to each question.
func watch(terminal *os.File, file, waits string, answers map[string]string) {
	defer terminal.Close()
	saved, err := os.Create(file)
	if err != nil {
		return
	}
	defer saved.Close()
	var shown []byte
	answered, chunk := map[string]int{}, make([]byte, 32<<10)
	for {
		n, err := terminal.Read(chunk)
		if err != nil {
			return
		}
		_, _ = saved.Write(chunk[:n])
		shown = append(shown, chunk[:n]...)
		for question, answer := range answers {
			for ; answered[question] < bytes.Count(shown, []byte(question)); answered[question]++ {
				for began := time.Now(); waits != "" && time.Since(began) < Patience; time.Sleep(10 * time.Millisecond) {
					if _, err := os.Stat(waits); err == nil {
						break
					}
				}
				_, _ = terminal.WriteString(answer + "\n")
			}
		}
	}
}

// Signal signals the command's process group, as a terminal or an agent's time-out would.
func (j *Job) Signal(signal syscall.Signal) {
	if !j.Ended() {
		_ = syscall.Kill(-j.group, signal)
	}
}

// Ended reports whether the command has ended.
func (j *Job) Ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Wait waits for the command to end.
func (j *Job) Wait() Result {
	j.w.t.Helper()
	select {
	case <-j.done:
	case <-time.After(Patience):
		j.w.t.Fatalf("still running after %v: %v", Patience, j.SoFar())
	}
	r := j.SoFar()
	r.Code = j.code
	return r
}

// SoFar returns what the command has printed until now, with the code -1.
func (j *Job) SoFar() Result {
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(j.dir, name))
		return string(text)
	}
	r := Result{t: j.w.t, Command: j.command, Code: -1, Stdout: read("stdout"), Stderr: read("stderr")}
	r.Terminal = strings.ReplaceAll(read("terminal"), "\r\n", "\n")
	if j.screen {
		r.Stdout = r.Terminal
	}
	return r
}

func (w *World) jobFolder() string {
	w.t.Helper()
	dir, err := os.MkdirTemp(w.Path(".jobs"), "")
	w.check(err)
	return dir
}

// PID returns the id of a process that no agent started.
func (j *Job) PID() int { return j.group }
