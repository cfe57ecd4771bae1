package audit

import (
	"context"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
)

// Rewrite is a commit at which the target once stood, and that it no longer has.
type Rewrite struct {
	Lost string `json:"lost"`
	// State is waived or unreviewed, or off.
	State     gate.State `json:"state"`
	Skipped   bool       `json:"skipped"`
	Candidate string     `json:"candidate,omitempty"`
}

// findRewrites adds the tips that the target has lost since it was first seen on its remote.
func (w *walk) findRewrites(ctx context.Context, r *Report) error {
	first := slices.IndexFunc(w.stored.terms, func(t *record.Target) bool { return t.Published })
	if first < 0 {
		return nil
	}
	var lost []string
	for _, id := range w.tipsSince(first) {
		gone, err := w.isLost(ctx, id)
		if err != nil {
			return err
		}
		if gone {
			lost = append(lost, id)
		}
	}
	lost, err := w.store.Independent(ctx, lost)
	if err != nil {
		return err
	}
	for _, id := range lost {
		rewrite, err := w.judgeRewrite(ctx, id)
		if err != nil {
			return err
		}
		r.Rewrites = append(r.Rewrites, rewrite)
		if rewrite.Skipped {
			r.Skipped++
		}
	}
	return nil
}

// tipsSince returns each commit at which the target was seen since one of its terms began.
func (w *walk) tipsSince(term int) []string {
	began := w.stored.terms[term]
	var stood []string
	if term == 0 {
		stood = append(stood, w.start)
	}
	for _, rec := range w.stored.records {
		p, ok := w.stored.proposal(rec)
		if ok && rec.Header().Seq > began.Seq {
			stood = append(stood, p.PolicyCommit)
		}
	}
	for _, s := range w.sightings {
		if s.Before.After(began.At) {
			stood = append(stood, s.Commit)
		}
	}
	slices.Sort(stood)
	return slices.Compact(stood)
}

// isLost reports whether the target's history surely lacks a commit that the clone has.
func (w *walk) isLost(ctx context.Context, id string) (bool, error) {
	if w.commits[id].ID != "" {
		return false, nil
	}
	present, err := w.store.Has(ctx, id)
	if err != nil {
		return false, err
	}
	if !present {
		return false, nil
	}
	held, err := w.store.IsAncestor(ctx, id, w.tip)
	if err != nil {
		return false, err
	}
	return !held && (!w.store.Shallow() || w.lostAbove(ctx, id)), nil
}

// lostAbove reports whether a commit follows the start, and so cannot merely lie beyond a shallow clone's cut.
func (w *walk) lostAbove(ctx context.Context, id string) bool {
	above, _ := w.store.IsAncestor(ctx, w.start, id)
	return above
}

// judgeRewrite asks the gate about each push on the record that would have dropped the commit.
func (w *walk) judgeRewrite(ctx context.Context, lost string) (Rewrite, error) {
	rules, err := facts.RulesAt(ctx, w.store, lost)
	if err != nil {
		return Rewrite{}, err
	}
	if rules.Mode == policy.Off {
		return Rewrite{Lost: lost, State: gate.Off}, nil
	}
	for _, e := range record.All[*record.Exception](w.stored.records) {
		if e.Rewrite == nil || e.Rewrite.Replaces != lost {
			continue
		}
		for _, c := range record.All[*record.Candidate](w.stored.records) {
			if c.ID != e.Candidate || c.Proposal.Target != w.stored.target.Branch {
				continue
			}
			p := c.Proposal
			p.Tip, p.PolicyCommit, p.Rewrite = lost, lost, e.Rewrite
			found, err := facts.GatherAt(ctx, w.store, w.stored.Ledger, p, time.Now(), e.Seq)
			if err != nil {
				return Rewrite{}, err
			}
			if !found.Decide().Holds(gate.RewritesTarget) {
				return Rewrite{Lost: lost, State: gate.Waived, Candidate: c.ID}, nil
			}
		}
	}
	return Rewrite{Lost: lost, State: Unreviewed, Skipped: rules.Mode != policy.Advise}, nil
}
