package desk

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Receipt is what came of a submission.
type Receipt struct {
	// Assignment names the review that is owed, or else one that the change must wait for.
	// When there is none, Decision is set.
	Assignment string         `json:"assignment,omitempty"`
	Decision   *gate.Decision `json:"decision,omitempty"`
	// Step is the one commit that the assignment is for, where each is judged by itself. Others may follow.
	Step *record.Proposal `json:"step,omitempty"`
}

// Submit stores a change, makes the caller one of its authors, and records the review that is
// owed. A review that is under way for the same change is joined.
func (d *Desk) Submit(ctx context.Context, by record.Caller, p record.Proposal) (Receipt, error) {
	return retry(func() (Receipt, error) { return d.submitOnce(ctx, by, p) })
}

func (d *Desk) submitOnce(ctx context.Context, by record.Caller, p record.Proposal) (Receipt, error) {
	c, err := d.screened(ctx, by, p, false)
	if err != nil {
		return Receipt{}, err
	}
	decision := c.Decide()
	if decision.State == gate.Off || decision.State == gate.Empty || decision.Holds(gate.SecretFound) {
		return Receipt{Decision: &decision}, nil
	}
	if step := c.Step(decision.Plan.Commit); step != nil {
		return d.submitStep(ctx, by, p, step.Proposal)
	}

	f, err := d.file(ctx, c, decision, by)
	if err != nil {
		return Receipt{}, err
	}
	if decision.State == gate.Held || decision.Plan.Owed {
		f.addAuthor(by)
	}
	receipt := Receipt{Assignment: decision.Plan.Awaits}
	// Most pushes that would rewrite a branch are only behind it, and will be rebased.
	if decision.Plan.Owed && !decision.Holds(gate.RewritesTarget) {
		receipt.Assignment, err = d.assign(ctx, f, decision.Plan)
		if err != nil {
			return Receipt{}, err
		}
	}
	if err := d.commit(ctx, f); err != nil {
		return receipt, err
	}

	if receipt.Assignment != "" {
		return receipt, nil
	}
	if len(f.entries) == 0 {
		return Receipt{Decision: &decision}, nil
	}
	decision, err = d.Decide(ctx, p)
	return Receipt{Decision: &decision}, err
}

// submitStep submits one commit of a change whose commits are judged by themselves.
func (d *Desk) submitStep(ctx context.Context, by record.Caller, whole, step record.Proposal) (Receipt, error) {
	receipt, err := d.Submit(ctx, by, step)
	assigned := Receipt{Assignment: receipt.Assignment, Step: &step}
	if err != nil {
		return assigned, err
	}
	if receipt.Assignment != "" {
		return assigned, nil
	}
	decision, err := d.Decide(ctx, whole)
	return Receipt{Decision: &decision}, err
}

// assign returns the open assignment on the link, or adds one.
func (d *Desk) assign(ctx context.Context, f *filing, plan gate.Plan) (string, error) {
	covers := liveCovers(plan.Link)
	closed := f.retire(covers)
	for _, open := range record.OpenAssignments(f.Facts.Records) {
		if slices.Contains(covers, open.Candidate) && !slices.Contains(closed, open.ID) {
			return open.ID, nil
		}
	}
	// A change that cannot be put to a reviewer is refused before anything is stored.
	if _, err := d.divide(ctx, f.Rules.Policy, f.candidate); err != nil {
		return "", err
	}
	a := &record.Assignment{
		Meta: ledger.NewMeta("a"), Thread: f.candidate.Thread, Candidate: f.candidate.ID,
		Proposal: f.Proposal, By: f.Rules.Review.By,
	}
	f.entries = append(f.entries, filed(a, a, keys.OfAssignment(f.candidate)...))
	return a.ID, nil
}
