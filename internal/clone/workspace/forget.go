package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/reviewer"
)

// Forget has the desk forget a candidate, and deletes what may hold its code on this machine: idle checkouts of some
// pools, the files of killed reviews, the output of checks, and the notes of agents' hooks. None of those decides anything.
func (w *Workspace) Forget(ctx context.Context, id string, pools ...string) (desk.Forgot, error) {
	forgot, err := ops.Forget.Call(ctx, w, ops.ID{ID: id})
	if err != nil {
		return forgot, err
	}
	err = reviewer.RemoveLeftovers()
	for _, pool := range pools {
		err = errors.Join(err, checkout.DiscardIdle(pool))
	}
	for _, folder := range []string{"checks", "memos"} {
		dir := filepath.Join(StateDir(w.Repo), folder)
		entries, _ := os.ReadDir(dir) // Most clones have neither.
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return forgot, desk.Unfinished(forgot.Candidate, err)
	}
	return forgot, nil
}
