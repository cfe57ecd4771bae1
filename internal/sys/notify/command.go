package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"seconder/internal/sys/git"
)

// command gets a page on stdin and in variables, never in its arguments. What it prints is not kept,
// since that may hold secrets of its own.
func command(argv []string) Channel {
	return Channel{Name: "command", send: func(ctx context.Context, m Message) error {
		page, err := json.Marshal(m.envelope())
		if err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		// A relative path must not find a program in the change under review.
		cmd.Dir, cmd.Stdin = "/", bytes.NewReader(append(page, '\n'))
		cmd.Env = append(git.Elsewhere(os.Environ()), "SECONDER_PAGE_TITLE="+m.title(), "SECONDER_PAGE_TEXT="+m.body())
		cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		err = cmd.Run()
		if err == nil {
			return nil
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return ErrSilent
		}
		return fmt.Errorf("the command failed: %w", err)
	}}
}
