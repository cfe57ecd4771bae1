package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// A review takes the lowest free slot. So the first few of a pool are in daily use, and the rest are left from a rush.
const (
	usualSlots = 2
	usualLife  = 14 * 24 * time.Hour
	rushLife   = time.Hour
)

// Prune discards the checkouts that have long been idle, in every project's pool, since a clone that
// was deleted never comes back for its own. Lock files stay: a review may be about to lock one.
func Prune(now time.Time) (failed error) {
	root, err := root()
	if err != nil {
		return err
	}
	pools, _ := os.ReadDir(root)
	for _, pool := range pools {
		entries, _ := os.ReadDir(filepath.Join(root, pool.Name()))
		for _, entry := range entries {
			n, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue // Only slots are named by a number.
			}
			info, err := entry.Info()
			if err != nil {
				continue
			}
			life := usualLife
			if n >= usualSlots {
				life = rushLife
			}
			// Lending a checkout and taking it back both write to the slot's folder.
			if now.Sub(info.ModTime()) < life {
				continue
			}
			s := slotAt(filepath.Join(root, pool.Name()), n)
			if free, _ := s.lock.TryLock(); free {
				failed = errors.Join(failed, discard(s.dir), s.lock.Unlock())
			}
		}
	}
	return failed
}
