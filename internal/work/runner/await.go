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
	w := waiter{Runner: r, assignment: assignment, stop: stop}
	began := time.Now()
	for {
		// The revision is read first, so that a write just after the progress is read ends the pause.
		revision, err := r.Desk.Revision(ctx)
		if err != nil {
			return err
		}
		progress, err := r.Desk.Progress(ctx, assignment)
		if err != nil {
			return err
		}
		next, err := w.nextMove(ctx, progress)
		if err != nil {
			return err
		}
		if next == readAgain {
			continue
		}
		watch(progress)
		if progress.Done {
			return nil
		}
		if next == startRunner {
			if err := w.launch(); err != nil {
				return err
			}
		} else if outwaited(progress.Awaited, began) {
			return nil
		}
		stopped, err := w.pause(ctx, revision)
		if err != nil {
			return err
		}
		if stopped {
			return nil
		}
	}
}

// waiter is the state of one Await.
type waiter struct {
	Runner
	assignment string
	stop       <-chan time.Time
	// ended is nil unless a runner that this waiter started is at work, and starts counts those runners.
	ended  <-chan error
	starts int
	// routed is the assignment's sequence number when it was last routed.
	routed int64
}

// move is what a waiter does about an assignment.
type move int

const (
	keepWaiting move = iota
	startRunner
	// readAgain follows a routing, which may have changed the progress.
	readAgain
)

// nextMove says what an assignment needs. One that may go to a seat is routed first, unless a live seat has it
// and nothing has happened since the last routing.
func (w *waiter) nextMove(ctx context.Context, progress desk.Progress) (move, error) {
	if w.ended != nil || progress.Done {
		return keepWaiting, nil
	}
	if !progress.Assignment.ForSeat() {
		return startRunner, nil
	}
	if progress.Seq == w.routed && !progress.Gone && progress.Awaited != nil {
		return keepWaiting, nil
	}
	needsRunner, err := w.route(ctx, progress.Assignment)
	if err != nil {
		return keepWaiting, err
	}
	w.routed = progress.Seq
	if needsRunner {
		return startRunner, nil
	}
	return readAgain, nil
}

// launch starts a runner, and gives up when too many have ended with the assignment still open.
func (w *waiter) launch() error {
	const mostStarts = 4
	if w.starts == mostStarts {
		return errors.New("the process that runs the review keeps being ended; find out what stops it, then run seconder review")
	}
	w.starts++
	ended, err := w.start(w.assignment)
	if err != nil {
		return fmt.Errorf("start the review: %w", err)
	}
	w.ended = ended
	return nil
}

// pause returns when the ledger has moved on from a revision, the runner has ended, or a fifth of a second is over.
// It polls the ledger often, since a verdict should wake its author at once. It reports whether stop has fired.
func (w *waiter) pause(ctx context.Context, revision int64) (stopped bool, err error) {
	for range 20 {
		select {
		case err := <-w.ended:
			w.ended = nil
			return false, err
		case <-w.stop:
			return true, nil
		case <-ctx.Done():
			return false, ErrInterrupted
		case <-time.After(10 * time.Millisecond):
		}
		now, err := w.Desk.Revision(ctx)
		if err != nil {
			return false, err
		}
		if now != revision {
			return false, nil
		}
	}
	return false, nil
}

// outwaited reports whether a caller who has waited since began should stop waiting for a seat's claim.
func outwaited(claim *record.Claim, began time.Time) bool {
	if claim == nil {
		return false
	}
	if !time.Now().Before(claim.Until) {
		return true
	}
	return claim.Queued && time.Since(began) > queueGrace && time.Since(claim.At) > queueGrace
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
	if err != nil {
		return err
	}
	if !launch || !mayLaunch {
		return nil
	}
	progress, err := r.Desk.Progress(ctx, a.ID)
	if err != nil {
		return err
	}
	// Unless a seat had the assignment last, a launched reviewer's turn has begun, or the submitter is to begin it.
	if progress.Claim == nil || !progress.Claim.ForSeat() {
		return nil
	}
	_, err = r.start(a.ID)
	return err
}
