//go:build linux

package fault

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"seconder/test/world"
)

var noRoom = regexp.MustCompile(`(?i)has room|no space left|out of diskspace|file too large`)

// starve runs each command in turn under a shortage, and checks the recovery once that is over.
// short gets a share between 0 and 1 of the room that a command could need.
func (s *site) starve(times int, short func(c *change, command string, share float64) world.Result) {
	random, ended, stopped := rand.New(rand.NewPCG(*seed, 0)), newTally(s.t), 0
	for n := range times {
		command := []string{"review", "push", "review", "waive", "review", "land"}[n%6]
		c := s.newChange(fate(random.IntN(int(crashes))), false)
		result := short(c, command, (float64(n)+random.Float64())/float64(times)).Exits(0, 1, 3)
		ended.add("%-6s  exit %d", command, result.Code)
		if result.Code == 1 && command != "push" {
			stopped++
			if !noRoom.MatchString(result.Output()) {
				s.t.Errorf("the failure does not name its cause: %v", result)
			}
		}
		s.recovers(c, command, result)
	}
	if s.finish(); stopped == 0 {
		s.t.Fatal("no command ran out of room")
	}
}

func TestAFileSizeLimit(t *testing.T) {
	t.Parallel()
	s := newSite(t, world.New(t))
	s.starve(count(4, 60), func(c *change, command string, share float64) world.Result {
		info, err := os.Stat(filepath.Join(s.state, "ledger.db"))
		s.must(err)
		// A low limit stops a pack or the journal, and a high one the ledger's growth. Some end inside a page.
		limit := 4096 + share*(256<<10)
		if share > 0.3 {
			limit = float64(info.Size()) + (share-0.4)*(100<<10)
		}
		defer s.quiet()
		return s.start(c, command, "sh", "-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, int(limit)/512), "sh").Wait()
	})
}

// insideVar marks the run of a test that has its own mounts.
const insideVar = "SECONDER_TEST_OWN_MOUNTS"

// The ledger, the store, the cache folder and the temporary folder share one small tmpfs.
func TestAFullDisk(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	if os.Getenv(insideVar) == "" {
		runWithOwnMounts(t, w)
		return
	}
	disk := w.Path("disk")
	if err := errors.Join(os.Mkdir(disk, 0o755), syscall.Mount("none", disk, "tmpfs", 0, "size=32m")); err != nil {
		t.Skip("cannot mount a tmpfs:", err)
	}
	s := newSite(t, w)
	for n, dir := range []string{s.state, w.Path("home/.cache"), w.Path(".tmp")} {
		there := filepath.Join(disk, fmt.Sprint(n))
		s.must(os.MkdirAll(dir, 0o755))
		s.must(os.CopyFS(there, os.DirFS(dir)))
		s.must(syscall.Mount(there, dir, "", syscall.MS_BIND, ""))
	}
	s.starve(count(4, 120), func(c *change, command string, share float64) world.Result {
		var room syscall.Statfs_t
		s.must(syscall.Statfs(disk, &room))
		ballast := filepath.Join(disk, "ballast")
		s.must(os.WriteFile(ballast, make([]byte, int64(room.Bavail)*room.Bsize-int64(share*(320<<10))), 0o600))
		defer os.Remove(ballast)
		defer s.quiet()
		return s.start(c, command).Wait()
	})
}

// runWithOwnMounts runs the test again in new namespaces, which need no privilege and leave no mount behind.
func runWithOwnMounts(t *testing.T, w *world.World) {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-full=", *full), fmt.Sprint("-seed=", *seed))
	cmd.Env = append(os.Environ(), insideVar+"=1", "SECONDER_TEST_BINARY="+w.Process().Command("seconder").Path)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("mounting is not allowed here: %v\n%s", err, out)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Logf("%s", out)
}
