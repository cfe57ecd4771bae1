package workspace

import (
	"context"

	"seconder/internal/desk"
	"seconder/internal/desk/ops"
)

// RerouteReviews moves on each review whose standing reviewer has gone, or that waits for one who has come.
// With no daemon, every command of a seat does this.
func (w *Workspace) RerouteReviews(ctx context.Context) error {
	if w.Server != nil {
		return nil // The server reroutes its own reviews.
	}
	open, err := w.Local.SeatAssignments(ctx)
	if err != nil {
		return err
	}
	if len(open) == 0 {
		return nil
	}
	trunk, err := w.trunk(ctx, "")
	if err != nil {
		return err
	}
	for _, a := range open {
		withdrawn, err := w.Local.Withdraw(ctx, a, trunk)
		if err != nil {
			return err
		}
		if withdrawn {
			continue
		}
		mayLaunch := w.CanReview() == nil
		if err := w.Runner().Nudge(ctx, a, mayLaunch); err != nil {
			return err
		}
	}
	return nil
}

// Verdict records the caller's answer to a candidate, and passes the candidate on if it needs another.
func (w *Workspace) Verdict(ctx context.Context, v desk.Verdict) (desk.Recorded, error) {
	trunk, err := w.trunk(ctx, "")
	if err != nil {
		return desk.Recorded{}, err
	}
	v.PolicyCommit = trunk
	recorded, err := ops.Verdict.Call(ctx, w, v)
	if err != nil {
		return recorded, err
	}
	// The verdict stands whatever becomes of these, and the next command does them again.
	_, _ = ops.Attend.Call(ctx, w, ops.Seq{})
	if recorded.Owed {
		_ = w.RerouteReviews(ctx)
	}
	return recorded, nil
}
