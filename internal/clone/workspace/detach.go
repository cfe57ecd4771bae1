package workspace

import (
	"os"
	"os/exec"
	"syscall"

	"seconder/internal/sys/git"
)

// detach starts one of seconder's commands in a process that nobody waits for or hears.
func (w *Workspace) detach(args ...string) {
	program, err := os.Executable()
	if err != nil {
		return
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$0" "$@" &`, program}, args...)...)
	// A hook's own variables can name an index or a quarantine that is gone when the hook ends.
	cmd.Dir, cmd.Env, cmd.SysProcAttr = w.Home(), git.Elsewhere(os.Environ()), &syscall.SysProcAttr{Setsid: true}
	_ = cmd.Run()
}
