package caller

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"golang.org/x/sys/unix"
)

func readProcess(pid int) (process, error) {
	const zombie, noDevice = 5, -1 // SZOMB and NODEV
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, fmt.Errorf("look up process %d: %w", pid, err)
	}
	return process{
		pid:      pid,
		parent:   int(info.Eproc.Ppid),
		start:    uint64(max(info.Proc.P_starttime.Nano()/1000, 0)),
		name:     unix.ByteSliceToString(info.Proc.P_comm[:]),
		zombie:   info.Proc.P_stat == zombie,
		terminal: info.Eproc.Tdev != noDevice,
	}, nil
}

// readArgs parses a count, the executable's path, padding, and that many arguments.
// The kernel appends the environment, which is never looked at.
func readArgs(pid int) []string {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil {
		return nil
	}
	if len(raw) < 4 {
		return nil
	}
	_, rest, _ := bytes.Cut(raw[4:], []byte{0})
	rest = bytes.TrimLeft(rest, "\x00")
	var args []string
	for left := binary.NativeEndian.Uint32(raw); left > 0 && len(rest) > 0; left-- {
		var arg []byte
		arg, rest, _ = bytes.Cut(rest, []byte{0})
		args = append(args, string(arg))
	}
	return args
}

// space names this boot, or is empty when that cannot be read.
func space() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
}
