package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/config"
	"seconder/internal/sys/reviewer"
)

// ErrInterrupted ends a wait whose caller was told to stop.
var ErrInterrupted = errors.New("interrupted; the review goes on, and seconder review waits for it again")

// queueGrace is how long a caller waits when no seat can take its review, in case one is just starting.
const queueGrace = 10 * time.Second

// Await waits until the assignment is closed, a standing reviewer's time is up, or stop fires. The review
// goes on either way. It starts a runner when one is needed. watch sees the progress several times a second.
func (r Runner) Await(ctx context.Context, assignment string, stop <-chan time.Time, watch func(desk.Progress)) error {
	err := r.await(ctx, assignment, stop, watch)
	if err != nil && ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

func (r Runner) await(ctx context.Context, assignment string, stop <-chan time.Time, watch func(desk.Progress)) error {
	const starts = 4
	var ended <-chan error
	var routed int64
	for began, started := time.Now(), 0; ; {
		revision, err := r.Desk.Revision(ctx)
		if err != nil {
			return err
		}
		progress, err := r.Desk.Progress(ctx, assignment)
		if err != nil {
			return err
		}
		launch := ended == nil && !progress.Done
		if launch && progress.Assignment.ForSeat() {
			if launch = false; progress.Seq != routed || progress.Gone || progress.Awaited == nil {
				if launch, err = r.route(ctx, progress.Assignment); err != nil {
					return err
				} else if routed = progress.Seq; !launch {
					continue
				}
			}
		}
		if watch(progress); progress.Done || (!launch && outwaited(progress.Awaited, began)) {
			return nil
		}
		if launch {
			if started++; started > starts {
				return errors.New("the process that runs the review keeps being ended; find out what stops it, then run seconder review")
			}
			if ended, err = r.start(assignment); err != nil {
				return fmt.Errorf("start the review: %w", err)
			}
		}
		// The ledger is polled often, since a verdict should wake its author at once.
		for polls, now := 0, revision; polls < 20 && now == revision; polls++ {
			select {
			case err := <-ended:
				if ended, polls = nil, 20; err != nil {
					return err
				}
			case <-time.After(10 * time.Millisecond):
				if now, err = r.Desk.Revision(ctx); err != nil && ctx.Err() == nil {
					return err
				}
			case <-stop:
				return nil
			case <-ctx.Done():
				return ErrInterrupted
			}
		}
	}
}

func outwaited(claim *record.Claim, began time.Time) bool {
	return claim != nil && (!time.Now().Before(claim.Until) || (claim.Queued && min(time.Since(began), time.Since(claim.At)) > queueGrace))
}

// route asks the desk to give the assignment to a seat, and reports whether it needs a runner instead.
func (r Runner) route(ctx context.Context, a *record.Assignment) (launch bool, err error) {
	cfg, err := config.Load()
	if err != nil {
		return false, err
	}
	return r.Desk.Route(ctx, desk.ClaimRequest{Assignment: a.ID, Reviewers: reviewer.Resolve(cfg, a.By)})
}

// Nudge moves an assignment on without waiting. If mayLaunch is set, it starts a runner that is missing.
func (r Runner) Nudge(ctx context.Context, a *record.Assignment, mayLaunch bool) error {
	launch, err := r.route(ctx, a)
	if err != nil || !launch || !mayLaunch {
		return err
	}
	progress, err := r.Desk.Progress(ctx, a.ID)
	// A launched reviewer's turn has begun, or is for its submitter to begin.
	if err != nil || progress.Claim == nil || !progress.Claim.ForSeat() {
		return err
	}
	_, err = r.start(a.ID)
	return err
}
