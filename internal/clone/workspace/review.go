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
func (w *Workspace) Review(
	ctx context.Context, p record.Proposal, wait time.Duration, watch func(desk.Progress),
) (gate.Decision, error) {
	d, err := w.review(ctx, p, wait, watch)
	// Close pages the people that these candidates need.
	if causes, _ := d.Calls(time.Now()); len(causes) > 0 && d.Candidate != "" {
		w.calls = append(w.calls, d.Candidate)
	}
	w.leavePruning(p)
	return d, err
}

func (w *Workspace) review(
	ctx context.Context, p record.Proposal, wait time.Duration, watch func(desk.Progress),
) (gate.Decision, error) {
	if obstacle := w.CanReview(); obstacle != nil {
		d, err := w.Screen(ctx, p)
		if err != nil {
			return d, err
		}
		if d.Owed {
			return d, fmt.Errorf("no review was started: %w", obstacle)
		}
		return d, nil
	}
	receipt, err := w.await(ctx, p, wait, watch)
	if err != nil {
		return gate.Decision{}, err
	}
	if !w.target.Published {
		w.target, err = w.Targets.Advance(ctx, w.Caller, p)
		if err != nil {
			return gate.Decision{}, err
		}
	}
	if receipt.Decision != nil {
		return w.AddHints(ctx, p, *receipt.Decision)
	}
	return w.Status(ctx, p)
}

// await submits the change and waits for its review, and then for any other whose verdict would bear on it. Commits
// that are judged by themselves are reviewed in turn. It stops when a review ends with no verdict, or the time is up.
func (w *Workspace) await(
	ctx context.Context, p record.Proposal, wait time.Duration, watch func(desk.Progress),
) (desk.Receipt, error) {
	end := time.Now().Add(wait)
	followed := map[string]bool{}
	for {
		receipt, err := ops.Submit.Call(ctx, w, p)
		if err != nil {
			return receipt, err
		}
		if receipt.Assignment == "" || followed[receipt.Assignment] {
			return receipt, nil
		}
		followed[receipt.Assignment] = true
		var stop <-chan time.Time
		if wait != Forever {
			stop = time.After(time.Until(end))
		}
		if err := w.follow(ctx, receipt.Assignment, stop, watch); err != nil {
			return receipt, err
		}
		reviewed := cmp.Or(receipt.Step, &p)
		d, err := ops.Decide.Call(ctx, w, *reviewed)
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
	_, err := w.Config()
	return err
}

// Revive moves on each review that waits for a seat, and restarts each review whose runner has died.
// It returns the candidates of the reviews that it restarted.
func (w *Workspace) Revive(ctx context.Context) ([]string, error) {
	if err := w.RerouteReviews(ctx); err != nil {
		return nil, err
	}
	if w.Local == nil {
		return nil, nil
	}
	open, err := w.Local.Unfinished(ctx)
	if err != nil {
		return nil, err
	}
	if len(open) == 0 {
		return nil, nil
	}
	if err := w.CanReview(); err != nil {
		return nil, fmt.Errorf("no review was restarted: %w", err)
	}
	var restarted []string
	for _, a := range open {
		did, err := w.Runner().Revive(ctx, a)
		if err != nil {
			return restarted, err
		}
		if did {
			restarted = append(restarted, a.Candidate)
		}
	}
	return restarted, nil
}
