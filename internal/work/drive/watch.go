package drive

import (
	"context"
	"errors"
	"time"

	"seconder/internal/sys/forge"
)

// A poll can be woken early, but not so often that webhooks could use up the rate limit.
const (
	leastRest = 2 * time.Second
	// soon follows a poll that changed something, whose effect the forge shows a moment later.
	soon = 10 * time.Second
)

// Watch polls until the context ends: after each interval, and sooner when woken. Each poll's result goes to tell.
func Watch(
	ctx context.Context, every time.Duration, wake <-chan struct{},
	poll func(context.Context) ([]Outcome, error), tell func([]Outcome, error),
) {
	for {
		outcomes, err := poll(ctx)
		if ctx.Err() != nil {
			return
		}
		tell(outcomes, err)
		rest, next := leastRest, every
		if limited, is := errors.AsType[*forge.Limited](err); is {
			rest = max(rest, time.Until(limited.Until))
		}
		for _, o := range outcomes {
			if len(o.Actions) > 0 {
				next = min(every, soon)
			}
		}
		due := time.After(next)
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-due:
			// This poll answers a call that is waiting too.
			if len(wake) > 0 {
				<-wake
			}
		}
	}
}

// Waker returns a channel for Watch, and a function that wakes it and never blocks.
func Waker() (<-chan struct{}, func()) {
	wake := make(chan struct{}, 1)
	return wake, func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}
