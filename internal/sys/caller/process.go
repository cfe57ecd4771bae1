package caller

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"seconder/internal/core/record"
)

// maxDepth ends a walk that reused process ids have bent into a loop.
const maxDepth = 1024

// process is one row of the system's process table.
type process struct {
	pid, parent int
	start       uint64
	// name is the kernel's short name. args is empty where the system withholds it.
	name     string
	args     []string
	zombie   bool
	terminal bool
}

// Self names the calling process. Where the process table cannot be read, only PID is set.
func Self() record.Process {
	p, err := readProcess(os.Getpid())
	if err != nil {
		return record.Process{PID: os.Getpid()}
	}
	return p.identity(space())
}

// Alive reports whether p still runs; a zombie does not. known is false when that cannot be seen
// from here, as for a process of another machine, boot or namespace.
func Alive(p record.Process) (alive, known bool) {
	if p.PID <= 0 || p.Space == "" || p.Space != space() {
		return false, false
	}
	now, err := readProcess(p.PID)
	if err != nil {
		// A system may hide other users' processes. The null signal tells hidden from gone.
		return false, errors.Is(syscall.Kill(p.PID, 0), syscall.ESRCH)
	}
	return now.start == p.Start && !now.zombie, true
}

// lineage returns a process and its ancestors, nearest first. With an error it returns those it could read.
func lineage(pid int) (process, []process, error) {
	self, err := readProcess(pid)
	if err != nil {
		return process{}, nil, err
	}
	self.args = readArgs(pid)
	var ancestors []process
	for next := self.parent; next > 0; {
		if len(ancestors) == maxDepth {
			return self, ancestors, fmt.Errorf("more than %d ancestors", maxDepth)
		}
		p, err := readProcess(next)
		if err != nil {
			return self, ancestors, err
		}
		p.args = readArgs(p.pid)
		ancestors = append(ancestors, p)
		next = p.parent
	}
	return self, ancestors, nil
}

func (p process) identity(space string) record.Process {
	return record.Process{PID: p.pid, Start: p.start, Space: space}
}

// program returns the name that p was started under.
func (p process) program() string {
	if len(p.args) == 0 {
		return p.name
	}
	return filepath.Base(p.args[0])
}

// script returns the file that p runs, when p is a JavaScript interpreter.
func (p process) script() string {
	if len(p.args) == 0 || !slices.Contains([]string{"node", "nodejs", "bun"}, p.program()) {
		return ""
	}
	for _, arg := range p.args[1:] {
		if !strings.HasPrefix(arg, "-") {
			return arg
		}
	}
	return ""
}

// CallingGit returns the command line of the nearest git among the caller's ancestors, or nil.
func CallingGit() []string {
	_, ancestors, _ := lineage(os.Getpid())
	for _, p := range ancestors {
		if p.program() == "git" {
			return p.args
		}
	}
	return nil
}
