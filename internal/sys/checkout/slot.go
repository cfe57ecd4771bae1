package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// slot is a place for one checkout. While nobody holds it, its seal names the checkout and the
// digest of its manifest. A holder removes the seal first, so one that crashes leaves none.
type slot struct {
	dir  string
	lock *flock.Flock
}

func slotAt(pool string, n int) *slot {
	dir := filepath.Join(pool, strconv.Itoa(n))
	return &slot{dir: dir, lock: flock.New(dir + ".lock")}
}

// freeSlot locks the first slot that nobody holds.
func freeSlot(pool string) (*slot, error) {
	for n := 0; ; n++ {
		s := slotAt(pool, n)
		locked, err := s.lock.TryLock()
		if err != nil {
			return nil, err
		}
		if locked {
			return s, nil
		}
	}
}

func (s *slot) seal() string { return filepath.Join(s.dir, "seal") }

// sealed returns the slot's checkout, and whether it is as it was sealed.
func (s *slot) sealed() (dir string, intact bool) {
	seal, err := os.ReadFile(s.seal())
	if err != nil {
		return "", false
	}
	name, digest, _ := strings.Cut(string(seal), " ")
	dir = filepath.Join(s.dir, filepath.Base(name))
	now, err := scan(dir)
	if err != nil {
		return "", false
	}
	return dir, now.digest() == digest
}

// take returns the slot's checkout if it is as it was sealed, and otherwise a new, empty folder.
func (s *slot) take() (string, error) {
	if dir, intact := s.sealed(); intact {
		return dir, os.Remove(s.seal())
	}
	if err := errors.Join(discard(s.dir), os.Mkdir(s.dir, 0o700)); err != nil {
		return "", err
	}
	// A new name, since a reviewer that outlived a crash still knows the old one.
	return os.MkdirTemp(s.dir, "checkout-")
}

func (s *slot) put(dir string, frozen manifest) error {
	return os.WriteFile(s.seal(), []byte(filepath.Base(dir)+" "+frozen.digest()), 0o600)
}

// outwait returns once the file system's clock has passed ctime. That clock moves in ticks,
// and a write in the same tick as the manifest's newest entry would leave no trace.
func (s *slot) outwait(ctx context.Context, ctime int64) error {
	clock := filepath.Join(s.dir, "clock")
	// No file system has a longer tick. Past it, the clock was set back, and a write shows anyway.
	const longestTick = 2 * time.Second
	for start := time.Now(); time.Since(start) < longestTick && ctx.Err() == nil; time.Sleep(200 * time.Microsecond) {
		if err := os.WriteFile(clock, []byte{'\n'}, 0o600); err != nil {
			return err
		}
		now, err := lstat(clock)
		if err != nil {
			return err
		}
		if now.ctime > ctime {
			return nil
		}
	}
	return ctx.Err()
}

// discard removes dir, whatever a reviewer did to the permissions inside it.
func discard(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what this could not mend.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
