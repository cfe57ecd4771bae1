package reviewer

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// folderLock is held on a run's folder while the run lasts, and on the folder of all runs while one is made or all are cleared.
func folderLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// RemoveLeftovers deletes the folders of runs that were killed, which still hold their prompts.
func RemoveLeftovers() (failed error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	runs := filepath.Join(cache, "seconder", "runs")
	all := folderLock(runs)
	_ = all.Lock() // It fails where no run was ever made.
	defer all.Close()
	entries, _ := os.ReadDir(runs)
	for _, entry := range entries {
		lock := folderLock(filepath.Join(runs, entry.Name()))
		if free, _ := lock.TryLock(); free {
			failed = errors.Join(failed, os.RemoveAll(lock.Path()), lock.Close())
		}
	}
	return failed
}
