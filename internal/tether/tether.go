// Package tether keeps a process group from outliving the program that started it.
package tether

import (
	"os/exec"
	"strconv"
	"syscall"
)

// Tie ends a process group if this process is killed before it calls release.
// The watcher waits for the end of a pipe that only this process holds.
func Tie(group int) (release func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	watcher.Dir, watcher.Env, watcher.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}
