package desk

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
)

// ofWhole reports whether one of the reasons is about the change itself, and not one of its commits.
func ofWhole(reasons []gate.Reason) bool {
	return slices.ContainsFunc(reasons, func(r gate.Reason) bool { return r.Commit == "" })
}

// perCommit returns the acts that an act comes to: itself, or where commits are judged by themselves,
// one for each commit that it would help. So a person is asked once for a whole branch.
func (d *Desk) perCommit(ctx context.Context, by record.Caller, act Act) ([]Act, Preview, error) {
	c, whole, refusal := d.preview(ctx, by, act)
	if c == nil || len(c.Steps) == 0 || act.Kind == record.Hold || whole.Kind == record.FalseHit {
		return []Act{act}, whole, refusal
	}
	var acts []Act
	// What is lifted from a commit comes from that commit's own preview.
	whole.Lifts = slices.DeleteFunc(slices.Clone(whole.Lifts), func(r gate.Reason) bool { return r.Commit != "" })
	if len(whole.Lifts) > 0 {
		acts = append(acts, act)
	}
	for _, step := range c.Steps {
		if state := step.Decide().State; state != gate.Held && state != gate.Paused {
			continue
		}
		one := act
		one.Proposal = step.Proposal
		one.Rewrite = false
		_, preview, err := d.preview(ctx, by, one)
		if isPointless(err) {
			refusal = err
			continue
		}
		if err != nil {
			return nil, whole, err
		}
		if len(acts) == 0 || preview.Kind == record.Clearance {
			whole.Kind = preview.Kind
		}
		acts = append(acts, one)
		whole.Lifts = append(whole.Lifts, preview.Lifts...)
	}
	if len(acts) == 0 {
		return []Act{act}, whole, refusal
	}
	return acts, whole, nil
}
