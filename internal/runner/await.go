package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"seconder/internal/desk"
)

// Command is the hidden command that calls Serve.
const Command = "runner"

// ErrInterrupted ends a wait whose caller was told to stop.
var ErrInterrupted = errors.New("interrupted; the review goes on, and seconder review waits for it again")

// Await starts a runner and waits until the assignment is closed or stop fires. The review goes on
// either way. watch sees its progress several times a second.
func (r Runner) Await(ctx context.Context, assignment string, stop <-chan time.Time, watch func(desk.Progress)) error {
	const starts = 4
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	var ended <-chan error
	for started := 0; ; {
		progress, err := r.Desk.Progress(ctx, assignment)
		if err != nil {
			return err
		}
		if watch(progress); progress.Done {
			return nil
		}
		if ended == nil {
			if started++; started > starts {
				return errors.New("the process that runs the review keeps being ended; find out what stops it, then run seconder review")
			}
			if ended, err = r.start(assignment); err != nil {
				return fmt.Errorf("start the review: %w", err)
			}
		}
		select {
		case err := <-ended:
			if ended = nil; err != nil {
				return err
			}
		case <-tick.C:
		case <-stop:
			return nil
		case <-ctx.Done():
			return ErrInterrupted
		}
	}
}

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
