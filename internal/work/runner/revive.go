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
	if free, err := lock.TryLock(); !free {
		return false, err
	}
	lock.Close()
	if a.ForSeat() {
		if launch, err := r.route(ctx, a); err != nil || !launch {
			return false, err
		}
	}
	_, err := r.start(a.ID)
	return err == nil, err
}
