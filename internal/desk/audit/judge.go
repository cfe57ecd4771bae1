package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
)

// ruling is the gate's decision on some commits, as one landing.
type ruling struct {
	Landing
	facts   facts.Landing
	commits []git.Commit
}

func (r *ruling) admitted() bool {
	return r.State == gate.Approved || r.State == gate.Waived || r.State == gate.Paused
}

// judge decides on what follows base up to head, as a push to a target that stood at policyCommit.
func (w *walk) judge(ctx context.Context, policyCommit, base, head string) (*ruling, error) {
	p := record.Proposal{Target: w.stored.target.Branch, Tip: policyCommit, PolicyCommit: policyCommit, Head: head}
	if base != policyCommit {
		p.Start = base
	}
	r := &ruling{Landing: Landing{Base: base, Head: head}}
	found, err := w.past.Gather(ctx, p, time.Now(), w.cut[head])
	if err != nil {
		return nil, fmt.Errorf("audit commit %.10s: %w", head, err)
	}
	r.facts = found
	r.Mode = found.Rules.Mode
	r.take(w.decide(found.Case))
	r.Skipped = r.State == Unreviewed && r.Mode != policy.Advise
	if r.facts.Change != nil {
		r.commits = r.facts.Change.Commits
	} else if r.commits, err = w.store.Between(ctx, head, policyCommit, base); err != nil {
		return nil, err
	}
	r.Commits = make([]Commit, len(r.commits))
	for i, c := range r.commits {
		r.Commits[i] = Commit{ID: c.ID, Subject: c.Subject()}
	}
	return r, nil
}

// decide counts a pause only where the ledger says that it let this change through. Nothing else
// shows that the change landed while the pause lasted.
func (w *walk) decide(c *facts.Case) gate.Decision {
	c.Facts.Records = slices.DeleteFunc(c.Facts.Records, func(r record.Record) bool {
		e, ok := r.(*record.Exception)
		return ok && (e.Kind == record.Pause || e.Kind == record.Resume)
	})
	d := c.Decide()
	passage := passageOf(c)
	if d.State != gate.Held || passage == nil {
		return d
	}
	for _, pause := range slices.Backward(w.stored.pauses) {
		if pause.Seq < passage.Seq {
			c.Facts.Records = append(c.Facts.Records, pause)
			c.Facts.Now = passage.At
			break
		}
	}
	return c.Decide()
}

// passageOf returns the record that a pause let the change through, or under gate.commit one of its commits.
func passageOf(c *facts.Case) *record.Exception {
	for _, each := range append([]*facts.Case{c}, c.Steps...) {
		for _, e := range slices.Backward(record.All[*record.Exception](each.Facts.Records)) {
			live := func(c gate.Cover) bool { return c.Candidate == e.Candidate && !c.Spent }
			ends := func(l gate.Link) bool { return l.To == gate.Head && slices.ContainsFunc(l.Covers, live) }
			if e.Kind == record.PausedPush && slices.ContainsFunc(each.Facts.Links, ends) {
				return e
			}
		}
	}
	return nil
}

func (r *ruling) take(d gate.Decision) {
	r.State = d.State
	r.Candidate = d.Candidate
	if d.State == gate.Held {
		r.State = Unreviewed
	}
	for _, reason := range slices.Concat(d.Reasons, d.Lifted) {
		r.Reasons = append(r.Reasons, Reason{Rule: reason.Rule, Message: reason.Message})
	}
	for _, review := range d.Reviews {
		if review.Counted && !slices.Contains(r.Reviewers, review.Reviewer) {
			r.Reviewers = append(r.Reviewers, review.Reviewer)
		}
	}
	r.Exceptions = slices.DeleteFunc(d.Exceptions, func(e gate.Exception) bool { return !e.InForce })
}
