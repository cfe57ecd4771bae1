package ledger_test

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

const (
	roleVariable = "LEDGER_TEST_ROLE"
	turns        = 10
)

// TestMain lets the test binary play another process that uses the ledger.
func TestMain(m *testing.M) {
	role := map[string]func(context.Context, string) error{"count": count, "visit": visit, "stall": stall}[os.Getenv(roleVariable)]
	if role == nil {
		os.Exit(m.Run())
	}
	if err := role(context.Background(), os.Args[1]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func process(t *testing.T, role string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = []string{roleVariable + "=" + role, "GOCOVERDIR=" + t.TempDir()}
	return cmd
}

// count appends records that each say how many came before, which only the guard keeps true.
func count(ctx context.Context, where string) error {
	l, err := reach(ctx, where, os.Args[2])
	if err != nil {
		return err
	}
	for done := 0; done < turns; {
		head, err := l.Head(ctx)
		if err != nil {
			return err
		}
		before, err := l.Find(ctx, head, "count")
		if err != nil {
			return err
		}
		keys, next := []ledger.Key{"count"}, &record.Review{Meta: record.Meta{ID: fmt.Sprint(os.Getpid(), "-", done)}, Part: len(before)}
		if err := l.Append(ctx, ledger.Guard{Keys: keys, After: head}, ledger.Entry{Record: next, Keys: keys}); err == nil {
			done++
		} else if !errors.Is(err, ledger.ErrStale) {
			return err
		}
	}
	return l.Close()
}

// Each of them finds the database empty, and migrates it.
func testProcessesThatStartTogetherLoseNothing(t *testing.T, s site) {
	const writers = 6
	where := s.empty(t)
	var group sync.WaitGroup
	for range writers {
		cmd := process(t, "count", where, s.project)
		group.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	group.Wait()
	l := s.open(t, where)
	found, err := l.Find(t.Context(), 1000, "count")
	if len(found) != writers*turns {
		t.Fatalf("found %d records, %v", len(found), err)
	}
	for i, r := range record.All[*record.Review](found) {
		if r.Part != i || r.Seq != int64(i+1) {
			t.Fatalf("record %d has the number %d and saw %d before it", i+1, r.Seq, r.Part)
		}
	}
	if all := rowsOf(t, l); len(all) != len(found) {
		t.Fatalf("%d records have their keys", len(all))
	}
	if s.project == "" {
		must(t, l.Check(t.Context()))
	}
}

// visit reads and then tries to write, as a user whom file modes stop.
func visit(ctx context.Context, path string) error {
	const nobody = 65534
	if os.Getuid() == 0 {
		if err := syscall.Setuid(nobody); err != nil {
			return err
		}
	}
	found, err := readAll(ctx, path)
	if err != nil {
		return err
	}
	fmt.Println("read", found)
	l, err := ledger.Open(ctx, path, ledger.Write)
	if err != nil {
		return err
	}
	return l.Append(ctx, ledger.Guard{}, entry("new"))
}

func TestWithoutPermission(t *testing.T) {
	for name, c := range map[string]struct {
		folder, file os.FileMode
		readable     bool
	}{
		"all is read-only":        {0o555, 0o444, true},
		"the folder is read-only": {0o555, 0o666, true},
		"the file is closed":      {0o555, 0, false},
		"the folder is closed":    {0, 0o444, false},
	} {
		t.Run(name, func(t *testing.T) {
			path, _ := filled(t, 2)
			dir := filepath.Dir(path)
			must(t, errors.Join(os.Chmod(path, c.file), os.Chmod(filepath.Join(dir, "../.."), 0o755), os.Chmod(dir, c.folder)))
			t.Cleanup(func() { must(t, os.Chmod(dir, 0o755)) })
			out, _ := process(t, "visit", path).CombinedOutput()
			if strings.HasPrefix(string(out), "read r0 r1 patch\n") != c.readable || !strings.Contains(string(out), "check that you may") {
				t.Fatalf("%s", out)
			}
		})
	}
}

// stall stops in the middle of a write that is too large to have stayed in memory.
func stall(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA cache_size = 1; BEGIN; INSERT INTO records VALUES (3, 'half', 'local', 'review', 0, zeroblob(1000000), 0)"); err != nil {
		return err
	}
	fmt.Println("writing")
	_, err = io.ReadAll(os.Stdin)
	return err
}

func TestAKilledWriterLeavesNoTrace(t *testing.T) {
	path, _ := filled(t, 2)
	cmd := process(t, "stall", path)
	_, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, errors.Join(err, cmd.Start()))
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "writing\n" {
		t.Fatal(line)
	}
	must(t, cmd.Process.Kill())
	says(t, cmd.Wait(), "killed")
	_, err = os.Stat(path + "-journal")
	must(t, err)

	must(t, open(t, path, ledger.Read).Check(t.Context()))
	l := open(t, path, ledger.Write)
	must(t, l.Append(t.Context(), ledger.Guard{}, entry("next")))
	wantAll(t, l, "r0 r1 next")
}
