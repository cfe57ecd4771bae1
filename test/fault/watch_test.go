//go:build linux

package fault

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// processes returns the ids of the live seconder processes that work in this site, and whose arguments start so.
func (s *site) processes(arguments string) (ids []int) {
	entries, err := os.ReadDir("/proc")
	s.must(err)
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if dir, _ := os.Readlink("/proc/" + entry.Name() + "/cwd"); err != nil || !strings.HasPrefix(dir, s.Root+"/") {
			continue
		}
		line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
		program, rest, _ := strings.Cut(string(line), "\x00")
		// With no arguments to look for, the programs that seconder started count too.
		if arguments == "" || (filepath.Base(program) == "seconder" && strings.HasPrefix(rest, arguments+"\x00")) {
			ids = append(ids, id)
		}
	}
	return ids
}

// quiet waits until nothing runs in the site.
func (s *site) quiet() {
	s.t.Helper()
	s.Until("the last process to end", func() bool { return len(s.processes("")) == 0 })
}

// watcher follows what is written to the ledger and the store. That places a kill however slow the machine is.
type watcher struct {
	fd     int
	events int
	// SQLite's journal exists for the length of one write.
	begun, ended int
}

func (s *site) watch() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	s.must(err)
	for _, dir := range []string{"", "store.git/objects", "store.git/objects/pack"} {
		_, err := unix.InotifyAddWatch(fd, filepath.Join(s.state, dir), unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVED_TO)
		s.must(err)
	}
	return &watcher{fd: fd}
}

func (w *watcher) close() { unix.Close(w.fd) }

// read counts the events so far, after it has waited a while for the first.
func (w *watcher) read(wait time.Duration) {
	timeout := unix.NsecToTimespec(wait.Nanoseconds())
	_, _ = unix.Ppoll([]unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}}, &timeout, nil)
	buffer := make([]byte, 16<<10)
	n, _ := unix.Read(w.fd, buffer)
	for rest := buffer[:max(n, 0)]; len(rest) > 0; w.events++ {
		mask, end := binary.NativeEndian.Uint32(rest[4:]), unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[12:])
		journal := bytes.HasPrefix(rest[unix.SizeofInotifyEvent:end], []byte("ledger.db-journal"))
		if rest = rest[end:]; journal && mask&unix.IN_CREATE != 0 {
			w.begun++
		} else if journal {
			w.ended++
		}
	}
}

// place says how far the command had come.
func (w *watcher) place() string {
	if w.begun > w.ended {
		return fmt.Sprintf("write %d, in the middle", w.begun)
	} else if w.begun == 0 {
		return "write 1, before it"
	}
	return fmt.Sprintf("write %d, past it", w.ended)
}
