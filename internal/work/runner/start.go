package runner

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"seconder/internal/core/record"
)

// Command is the hidden command that calls Serve, once its input has ended.
const Command = "runner"

// Early is a runner that starts up while its assignment is being stored.
type Early struct {
	assignment string
	ended      <-chan error
	latch      *os.File
}

// StartEarly starts a runner that waits for Release. It returns nil when the assignment may go to
// a seat, or when no runner could be started, which Await then finds out for itself.
func (r Runner) StartEarly(a *record.Assignment) *Early {
	if a.ForSeat() {
		return nil
	}
	input, latch, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer input.Close()
	ended, err := r.start(a.ID, input)
	if err != nil {
		latch.Close()
		return nil
	}
	return &Early{a.ID, ended, latch}
}

// Release lets the runner look for its assignment. If that was not stored, it ends.
func (e *Early) Release() {
	if e != nil {
		e.latch.Close()
	}
}

// start leaves a runner with no parent and no terminal, where ending the caller's process group or
// tree does not reach it. The channel gets its error, or nil, when it ends. It begins its work once latch, if any, has ended.
func (r Runner) start(assignment string, latch *os.File) (<-chan error, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer to.Close()
	cmd := exec.Command("/bin/sh", "-c", `{ "$0" "$@" <&3 3<&- & } 3<&0`, program, Command, assignment)
	if latch != nil {
		cmd.Stdin = latch
	}
	cmd.Dir, cmd.Env = r.Repo.Where()
	cmd.Stderr, cmd.SysProcAttr = to, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Run(); err != nil {
		from.Close()
		return nil, err
	}
	ended := make(chan error, 1)
	go func() {
		defer from.Close()
		said, err := io.ReadAll(from)
		if text := strings.TrimSpace(string(said)); text != "" {
			err = errors.New("the review stopped: " + strings.TrimPrefix(text, "seconder: "))
		}
		ended <- err
	}()
	return ended, nil
}

// HangUp tells whoever started this runner that it has ended well, so that they need not wait while it tidies up.
func HangUp() {
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		_ = unix.Dup2(int(null.Fd()), unix.Stderr) // Its exit says the same.
		null.Close()
	}
}
