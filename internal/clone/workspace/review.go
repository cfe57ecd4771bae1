package workspace

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/config"
	"seconder/internal/work/runner"
)

// Forever is a wait that only the review's end stops.
const Forever time.Duration = -1

// Status returns the decision, and records nothing.
func (w *Workspace) Status(ctx context.Context, p record.Proposal) (gate.Decision, error) {
	d, err := ops.Decide.Call(ctx, w, p)
	if err != nil {
		return d, err
	}
	return w.AddHints(ctx, p, d)
}

// Review submits the change, starts the review that is owed, waits for it, and returns the decision
// as it then stands.
func (w *Workspace) Review(ctx context.Context, p record.Proposal, wait time.Duration, watch func(desk.Progress)) (d gate.Decision, err error) {
	defer func() {
		if causes, _ := d.Calls(time.Now()); len(causes) > 0 && d.Candidate != "" {
			w.calls = append(w.calls, d.Candidate)
		}
		w.leavePruning(p)
	}()
	if obstacle := w.CanReview(); obstacle != nil {
		d, err := w.Screen(ctx, p)
		if err == nil && d.Owed {
			err = fmt.Errorf("no review was started: %w", obstacle)
		}
		return d, err
	}
	receipt, err := w.await(ctx, p, wait, watch)
	if err != nil {
		return gate.Decision{}, err
	}
	if !w.target.Published {
		if w.target, err = w.Targets.Advance(ctx, w.Caller, p); err != nil {
			return gate.Decision{}, err
		}
	}
	if receipt.Decision != nil {
		return w.AddHints(ctx, p, *receipt.Decision)
	}
	return w.Status(ctx, p)
}

// await submits the change and waits for its review, and then for any other whose verdict would bear on it. Commits
// that are judged by themselves get theirs in turn. It stops when one has no verdict, or the time is up.
func (w *Workspace) await(ctx context.Context, p record.Proposal, wait time.Duration, watch func(desk.Progress)) (desk.Receipt, error) {
	end := time.Now().Add(wait)
	for followed := map[string]bool{}; ; {
		receipt, err := ops.Submit.Call(ctx, w, p)
		if err != nil || receipt.Assignment == "" || followed[receipt.Assignment] {
			return receipt, err
		}
		followed[receipt.Assignment] = true
		var stop <-chan time.Time
		if wait != Forever {
			stop = time.After(time.Until(end))
		}
		if err := w.follow(ctx, receipt.Assignment, stop, watch); err != nil {
			return receipt, err
		}
		d, err := ops.Decide.Call(ctx, w, *cmp.Or(receipt.Step, &p))
		if err != nil {
			return receipt, err
		}
		if receipt.Step == nil {
			receipt.Decision = &d
		}
		// A submission can make its caller an author and so end an earlier link. What is owed is then yet to be submitted.
		unsubmitted := d.Owed && d.Candidate == ""
		next := !d.Owed && (receipt.Step != nil || d.Holds(gate.ReviewUnderWay))
		if !unsubmitted && !next {
			return receipt, nil
		}
	}
}

func (w *Workspace) follow(ctx context.Context, assignment string, stop <-chan time.Time, watch func(desk.Progress)) error {
	if w.Server == nil {
		return w.Runner().Await(ctx, assignment, stop, watch)
	}
	return runner.Follow(ctx, func(ctx context.Context, after int64) (desk.Progress, bool, error) {
		now, err := w.Server.Progress(ctx, assignment, after)
		return now.Progress, now.Unattended, err
	}, stop, watch)
}

// CanReview says what would make any review fail from here, with the cure, so that none is spent on it.
func (w *Workspace) CanReview() error {
	if w.Server != nil {
		return nil
	}
	if agent, yes := caller.Sandboxed(); yes {
		return fmt.Errorf("no reviewer can reach its model from inside this sandbox; %s", caller.SandboxCure(agent))
	}
	if err := w.Writable(); err != nil {
		return err
	}
	if err := checkout.Writable(); err != nil {
		return err
	}
	_, err := config.Load()
	return err
}

// Revive moves on each review that waits for a seat, restarts each whose runner has died, and returns the candidates of those.
func (w *Workspace) Revive(ctx context.Context) (restarted []string, err error) {
	if err := w.RerouteReviews(ctx); err != nil || w.Local == nil {
		return nil, err
	}
	open, err := w.Local.Unfinished(ctx)
	if err != nil || len(open) == 0 {
		return nil, err
	} else if err := w.CanReview(); err != nil {
		return nil, fmt.Errorf("no review was restarted: %w", err)
	}
	for _, a := range open {
		if did, err := w.Runner().Revive(ctx, a); err != nil {
			return restarted, err
		} else if did {
			restarted = append(restarted, a.Candidate)
		}
	}
	return restarted, nil
}
