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
	first := slices.IndexFunc(w.book.terms, func(t *record.Target) bool { return t.Published })
	if first < 0 {
		return nil
	}
	var stood []string
	if first == 0 {
		stood = append(stood, w.start)
	}
	for _, rec := range w.book.records {
		if p, ok := w.book.proposal(rec); ok && rec.Header().Seq > w.book.terms[first].Seq {
			stood = append(stood, p.PolicyCommit)
		}
	}
	for _, s := range w.sightings {
		if s.Before.After(w.book.terms[first].At) {
			stood = append(stood, s.Commit)
		}
	}
	slices.Sort(stood)
	var lost []string
	for _, id := range slices.Compact(stood) {
		if w.commits[id].ID != "" {
			continue
		}
		present, err := w.store.Has(ctx, id)
		if err != nil {
			return err
		} else if !present {
			continue
		}
		if held, err := w.store.IsAncestor(ctx, id, w.tip); err != nil {
			return err
		} else if !held && (!w.store.Shallow() || w.lostAbove(ctx, id)) {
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
		if r.Rewrites = append(r.Rewrites, rewrite); rewrite.Skipped {
			r.Skipped++
		}
	}
	return nil
}

// lostAbove reports whether a commit follows the start, and so cannot merely lie beyond a shallow clone's cut.
func (w *walk) lostAbove(ctx context.Context, id string) bool {
	above, _ := w.store.IsAncestor(ctx, w.start, id)
	return above
}

// judgeRewrite asks the gate about each push on the record that would have dropped the commit.
func (w *walk) judgeRewrite(ctx context.Context, lost string) (Rewrite, error) {
	rules, err := facts.RulesAt(ctx, w.store, lost)
	if err != nil || rules.Mode == policy.Off {
		return Rewrite{Lost: lost, State: gate.Off}, err
	}
	for _, e := range record.All[*record.Exception](w.book.records) {
		if e.Rewrite == nil || e.Rewrite.Replaces != lost {
			continue
		}
		for _, c := range record.All[*record.Candidate](w.book.records) {
			if c.ID != e.Candidate || c.Proposal.Target != w.book.target.Branch {
				continue
			}
			p := c.Proposal
			p.Tip, p.PolicyCommit, p.Rewrite = lost, lost, e.Rewrite
			facts, err := facts.GatherAt(ctx, w.store, w.book.Ledger, p, time.Now(), e.Seq)
			if err != nil || !facts.Decide().Holds(gate.RewritesTarget) {
				return Rewrite{Lost: lost, State: gate.Waived, Candidate: c.ID}, err
			}
		}
	}
	return Rewrite{Lost: lost, State: Unreviewed, Skipped: rules.Mode != policy.Advise}, nil
}
