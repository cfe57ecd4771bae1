package runner

import (
	"context"
	"errors"
	"time"

	"seconder/internal/desk"
)

// workerGrace is how long a caller waits for a server to get a worker, in case one is being restarted.
const workerGrace = 15 * time.Second

// Follow is Await for a review that a server runs. next blocks until there is news after a sequence
// number, and says whether the server has no worker.
func Follow(
	ctx context.Context, next func(context.Context, int64) (desk.Progress, bool, error),
	stop <-chan time.Time, watch func(desk.Progress),
) error {
	type news struct {
		desk.Progress
		unattended bool
		err        error
	}
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	heard := make(chan news, 1)
	ask := func(after int64) {
		var n news
		n.Progress, n.unattended, n.err = next(asking, after)
		heard <- n
	}
	go ask(0)
	var now news
	began, attended := time.Now(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return ErrInterrupted
		case <-stop:
			return nil
		case <-time.After(200 * time.Millisecond):
		case now = <-heard:
			if now.err != nil {
				if ctx.Err() != nil {
					return ErrInterrupted
				}
				return now.err
			}
			if !now.Done {
				go ask(now.Seq)
			}
		}
		if !now.unattended {
			attended = time.Now()
		} else if time.Since(attended) > workerGrace {
			return errors.New("the review is queued, but the server has no worker to run it; " +
				"ask its admin to start seconder worker, and run this again")
		}
		if now.Assignment == nil {
			continue // The server has not answered yet.
		}
		watch(now.Progress)
		if now.Done || outwaited(now.Awaited, began) {
			return nil
		}
	}
}
