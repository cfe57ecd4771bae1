// Package proc runs a program so that neither it nor its children outlive the one that started it.
package proc

import (
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Grace is how long a program has to clean up after SIGTERM.
const Grace = 2 * time.Second

// Start starts a command from exec.CommandContext. Its process group is ended with the context, when
// wait returns, and if this process is killed.
func Start(cmd *exec.Cmd) (wait func() error, err error) {
	// A session of its own is a process group to end, and has no terminal at which to pose as a person.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = Grace
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	release := tie(cmd.Process.Pid)
	return func() error {
		defer release()
		err := cmd.Wait()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The group is usually empty by now.
		return err
	}, nil
}

// tie ends a process group if this process is killed before it calls release.
// The watcher waits for the end of a pipe that only this process holds.
func tie(group int) (release func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	watcher.Dir = "/"
	watcher.Env = []string{}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := watcher.StdinPipe(); err != nil {
		return func() {}
	}
	if err := watcher.Start(); err != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}
