package runner

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"seconder/internal/core/record"
)

// Revive starts a runner for an open assignment that needs one and has none, and reports whether it did.
func (r Runner) Revive(ctx context.Context, a *record.Assignment) (bool, error) {
	if err := os.MkdirAll(r.Locks, 0o777); err != nil {
		return false, err
	}
	lock := flock.New(filepath.Join(r.Locks, a.ID))
	free, err := lock.TryLock()
	if err != nil {
		return false, err
	}
	if !free {
		return false, nil // A live runner has the lock.
	}
	lock.Close()
	if a.ForSeat() {
		launch, err := r.route(ctx, a)
		if err != nil {
			return false, err
		}
		if !launch {
			return false, nil
		}
	}
	if _, err := r.start(a.ID); err != nil {
		return false, err
	}
	return true, nil
}
