package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/stale"
)

// PruneCommand is the hidden command that calls Prune.
const PruneCommand = "prune"

// day is how often a clone is pruned, and far longer than any command leaves a file unfinished.
const day = 24 * time.Hour

// leavePruning hands the work to a process of its own once a day, so that no review waits for it or fails by it.
// A commit never sets it off.
func (w *Workspace) leavePruning(after record.Proposal) {
	if after.Staged || !w.writes {
		return
	}
	stamp := filepath.Join(StateDir(w.Repo), "pruned")
	last, err := os.Stat(stamp)
	stamped := err == nil
	if stamped && time.Since(last.ModTime()).Abs() < day {
		return
	}
	// The stamp comes first, so that what keeps failing is not tried at every review.
	if err := os.WriteFile(stamp, []byte{'\n'}, 0o666); err != nil {
		return
	}
	// A clone that had no stamp is new, and has nothing to prune.
	if stamped {
		w.detach(PruneCommand)
	}
}

// Prune frees the space that no decision needs. It removes no record, and is safe beside any other command.
func (w *Workspace) Prune(ctx context.Context, now time.Time) error {
	if err := w.Writable(); err != nil {
		return err
	}
	w.Store.RemoveLeftovers(now.Add(-day))
	stale.RemoveSome(StateDir(w.Repo), now.Add(-day), func(name string) bool { return strings.HasPrefix(name, "probe") })
	failed := checkout.Prune(now)
	if w.Local == nil {
		return failed
	}
	stale.RemoveSome(w.Runner().Locks, now.Add(-day), func(assignment string) bool {
		progress, _ := w.Local.Progress(ctx, assignment)
		return progress.Done
	})
	tip, err := w.trackedTip(ctx)
	return errors.Join(failed, err, w.Local.Prune(ctx, tip, now))
}

// trackedTip returns the commit of the target's tracking ref, or "" if no target is recorded.
func (w *Workspace) trackedTip(ctx context.Context) (string, error) {
	t, err := w.Local.Target(ctx)
	if err != nil {
		return "", err
	}
	if t == nil {
		return "", nil
	}
	return w.ref(ctx, t.Tracking(t.Branch))
}
