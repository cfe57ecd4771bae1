package runner

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Command is the hidden command that calls Serve.
const Command = "runner"

// start leaves a runner with no parent and no terminal, where ending the caller's process group or
// tree does not reach it. The channel gets its error, or nil, when it ends.
func (r Runner) start(assignment string) (<-chan error, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer to.Close()
	cmd := exec.Command("/bin/sh", "-c", `"$0" "$@" &`, program, Command, assignment)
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
