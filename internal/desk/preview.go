package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
)

// Preview is what an act would do.
type Preview struct {
	// Kind is Restart for a clearance of a change that no reviewer has read.
	Kind     record.ExceptionKind `json:"kind"`
	Decision gate.Decision        `json:"decision"`
	Lifts    []gate.Reason        `json:"lifts"`
	Seen     int64                `json:"seen"`

	// submitter is who would be recorded as submitting the change.
	submitter record.Caller
}

// Preview refuses what Act would, and records nothing.
func (d *Desk) Preview(ctx context.Context, by record.Caller, act Act) (Preview, error) {
	if act.Scan != "" {
		_, preview, err := d.previewFalseHits(ctx, by, act)
		return preview, err
	}
	_, preview, err := d.perCommit(ctx, by, act)
	return preview, err
}

// preview weighs an act on one change. With a [pointlessError] it still returns the case, whose commits the act may help.
func (d *Desk) preview(ctx context.Context, by record.Caller, act Act) (*facts.Case, Preview, error) {
	if err := act.Check(by); err != nil {
		return nil, Preview{}, err
	}
	// Check lets an agent through only for a plain waiver.
	byLead := !by.IsPerson()
	if byLead {
		if err := d.requireLead(ctx, by); err != nil {
			return nil, Preview{}, err
		}
	}
	c, err := d.screened(ctx, by, act.Proposal, true)
	if err != nil {
		return nil, Preview{}, err
	}
	p := Preview{Kind: act.Kind, Decision: c.Decide(), Seen: c.Guard.After, submitter: by}
	switch p.Decision.State {
	case gate.Off:
		return nil, p, errors.New("the policy has mode: off, so nothing is held; see seconder policy show")
	case gate.Empty:
		target := record.ShortRef(act.Proposal.Target)
		return nil, p, fmt.Errorf("there is no change here that %s lacks; name a candidate from seconder inbox", target)
	}
	if p.Decision.Holds(gate.SecretFound) {
		return weighSecrets(c, p)
	}

	// Commits that are judged by themselves are weighed by themselves.
	if byLead && (len(c.Steps) == 0 || ofWhole(p.Decision.Reasons)) {
		p.submitter, err = d.othersWork(ctx, c, p.Decision, by)
		if err != nil {
			return nil, p, err
		}
	}
	if act.Kind == record.Clearance && !p.Decision.Plan.Read && !p.Decision.Plan.Judged {
		p.Kind = record.Restart
	}
	power := powerOf(p.Kind, byLead, act.Rewrite)
	reasons := slices.Concat(p.Decision.Reasons, p.Decision.Lifted)
	p.Lifts = slices.DeleteFunc(reasons, func(r gate.Reason) bool { return !r.Rule.LiftedBy(power) })

	if byLead && len(p.Lifts) == 0 && len(p.Decision.Reasons) > 0 {
		r := p.Decision.Reasons[0]
		err := fmt.Errorf("a lead's waiver does not lift %s, which holds this change; it needs %s: %s", r.Rule, r.Needs, r.Next)
		return c, p, pointlessError{err}
	}
	if err := p.pointless(); err != nil {
		return c, p, pointlessError{err}
	}
	return c, p, nil
}

// powerOf returns what an act is to the table of rules. A hold lifts nothing.
func powerOf(kind record.ExceptionKind, byLead, rewrite bool) gate.Act {
	switch {
	case kind == record.Waiver && byLead:
		return gate.ByLead
	case kind == record.Waiver && rewrite:
		return gate.ByWaiver | gate.ByRewriteWaiver
	case kind == record.Waiver:
		return gate.ByWaiver
	case kind == record.Release:
		return gate.ByRelease
	case kind == record.Clearance:
		return gate.ByRestart | gate.ByClearance
	case kind == record.Restart:
		return gate.ByRestart
	}
	return 0
}

// pointlessError refuses an act that would lift nothing.
type pointlessError struct{ error }

func isPointless(err error) bool {
	_, is := errors.AsType[pointlessError](err)
	return is
}

// pointless refuses an act that would do nothing, and says what would.
func (p Preview) pointless() error {
	if len(p.Lifts) > 0 {
		return nil
	}
	rejected := slices.ContainsFunc(p.Decision.Reviews, func(r gate.Review) bool { return r.Outcome == record.Changes })
	switch {
	case p.Kind == record.Waiver && p.Decision.State == gate.Approved:
		return errors.New("this change is approved, so it needs no waiver; push it")
	case p.Kind == record.Release:
		return errors.New("no person's hold is on this change; see seconder status")
	case p.Kind == record.Restart && !rejected:
		return errors.New("no reviewer has read this change, so it cannot be cleared; " +
			"run seconder review first, or seconder waive --reason REASON")
	case p.Kind == record.Clearance && !rejected:
		return errors.New("nothing that clear lifts holds this change; see seconder status")
	}
	return nil
}
