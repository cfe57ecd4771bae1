package desk

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
)

// DecidePush decides on a change that is about to land. If only a pause admits it, that goes on the record.
func (d *Desk) DecidePush(ctx context.Context, by record.Caller, p record.Proposal) (gate.Decision, error) {
	return retry(func() (gate.Decision, error) {
		c, err := d.screened(ctx, by, p, false)
		if err != nil {
			return gate.Decision{}, err
		}
		decision := c.Decide()
		if decision.State != gate.Paused {
			return decision, nil
		}
		return decision, d.notePausedPush(ctx, by, c, decision)
	})
}

// notePausedPush records that a pause admits the change, and each of its commits that is judged by itself.
func (d *Desk) notePausedPush(ctx context.Context, by record.Caller, c *facts.Case, decision gate.Decision) error {
	for _, step := range c.Steps {
		if _, err := d.DecidePush(ctx, by, step.Proposal); err != nil {
			return err
		}
	}
	if len(c.Steps) > 0 && !ofWhole(decision.Lifted) {
		return nil
	}
	exceptions := record.All[*record.Exception](c.Facts.Records)
	pause := gate.ActivePause(exceptions, c.Facts.Now)
	covers := liveCovers(decision.Plan.Link)
	// One push can come through both land and the pre-push hook.
	noted := slices.ContainsFunc(exceptions, func(e *record.Exception) bool {
		return e.Kind == record.PausedPush && e.Seq > pause.Seq && e.By.Same(by) && slices.Contains(covers, e.Candidate)
	})
	if noted {
		return nil
	}
	return d.except(ctx, c, decision, &record.Exception{Kind: record.PausedPush, By: by, Reason: pause.Reason}, by)
}
