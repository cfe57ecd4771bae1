package reviewer

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"seconder/internal/sys/stale"
)

// folderLock is held on a run's folder while the run lasts,
// and on the folder of all runs while one is made or all are cleared.
func folderLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// newScratch makes and locks a folder for one run. It is not in the temporary folder, because the CLIs look
// for instructions in every folder above their own, and anyone can write to that one.
func newScratch() (*flock.Flock, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	runs := filepath.Join(cache, "seconder", "runs")
	if err := os.MkdirAll(runs, 0o700); err != nil {
		return nil, err
	}
	runs, err = realPath(runs)
	if err != nil {
		return nil, err
	}
	// Runs that were killed left their folders behind.
	stale.Remove(runs, 7*24*time.Hour)
	// Where a folder cannot be locked, RemoveLeftovers cannot lock it either, and leaves it.
	all := folderLock(runs)
	_ = all.RLock()
	defer all.Close()
	dir, err := os.MkdirTemp(runs, "run-")
	if err != nil {
		return nil, err
	}
	lock := folderLock(dir)
	_ = lock.Lock()
	return lock, nil
}

// RemoveLeftovers deletes the folders of runs that were killed, which still hold their prompts.
func RemoveLeftovers() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	runs := filepath.Join(cache, "seconder", "runs")
	all := folderLock(runs)
	_ = all.Lock() // It fails where no run was ever made.
	defer all.Close()
	var failed error
	entries, _ := os.ReadDir(runs)
	for _, entry := range entries {
		lock := folderLock(filepath.Join(runs, entry.Name()))
		if free, _ := lock.TryLock(); free {
			failed = errors.Join(failed, os.RemoveAll(lock.Path()), lock.Close())
		}
	}
	return failed
}
