package checkout

import (
	"errors"
	"os"
)

// DiscardIdle deletes each of the project's checkouts that nobody is using. One in use holds only what it was lent for.
func DiscardIdle(project string) (failed error) {
	pool, err := poolOf(project)
	if err != nil {
		return err
	}
	for n := 0; ; n++ {
		s := slotAt(pool, n)
		if _, err := os.Stat(s.lock.Path()); err != nil {
			return failed
		}
		free, err := s.lock.TryLock()
		if free {
			err = errors.Join(discard(s.dir), s.lock.Unlock())
		}
		failed = errors.Join(failed, err)
	}
}
