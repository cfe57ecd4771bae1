package caller

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

func readProcess(pid int) (process, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return process{}, err
	}
	return parseStat(pid, string(stat))
}

// parseStat reads the line that proc_pid_stat(5) describes.
func parseStat(pid int, stat string) (process, error) {
	// A name may hold spaces and brackets, so the fields are counted from the last bracket.
	const state, parent, terminal, start = 0, 1, 4, 19
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if open < 0 || end < open || len(fields) <= start {
		return process{}, fmt.Errorf("/proc/%d/stat is cut short", pid)
	}
	p := process{
		pid:      pid,
		name:     stat[open+1 : end],
		zombie:   fields[state] == "Z" || fields[state] == "X",
		terminal: fields[terminal] != "0",
	}
	var err error
	p.parent, err = strconv.Atoi(fields[parent])
	if err != nil {
		return process{}, fmt.Errorf("read /proc/%d/stat: %w", pid, err)
	}
	p.start, err = strconv.ParseUint(fields[start], 10, 64)
	if err != nil {
		return process{}, fmt.Errorf("read /proc/%d/stat: %w", pid, err)
	}
	return p, nil
}

func readArgs(pid int) []string {
	line, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	if err != nil {
		return nil
	}
	if len(line) == 0 {
		return nil
	}
	return strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
}

// space names this boot and process namespace, or is empty when either cannot be read.
func space() string {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return ""
	}
	namespace, err := os.Readlink("/proc/self/ns/pid")
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(boot)) + " " + namespace
}
