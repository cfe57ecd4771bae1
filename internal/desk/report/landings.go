package report

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
)

// targets finds where each target branch stands, once for one update of the backlog.
type targets struct {
	Reader
	// now is the tip of each target that was asked for, and from is where the last update saw it.
	now, from map[string]string
	landings  map[string]*facts.Landings
}

func newTargets(r Reader) *targets {
	return &targets{Reader: r, now: map[string]string{}, landings: map[string]*facts.Landings{}}
}

// tip returns where a target stands, or "" if that cannot be told.
func (t *targets) tip(ctx context.Context, target string) string {
	if tip, known := t.now[target]; known {
		return tip
	}
	p, err := t.Current(ctx, &record.Candidate{Proposal: record.Proposal{Target: target}})
	if err != nil {
		p.Tip = ""
	}
	t.now[target] = p.Tip
	return p.Tip
}

// have reports whether a candidate has landed. In doubt it has not, so that its thread is read in full
// and reports the error. Once it is sure that the tip lacks the candidate, it notes that tip in w.
func (t *targets) have(ctx context.Context, w *waiting) bool {
	// A rewrite comes back when the tip that it would replace does.
	if w.Thread == "" || w.Proposal.Rewrite != nil || ctx.Err() != nil {
		return false
	}
	target := w.Proposal.Target
	landings := t.landings[target]
	if landings == nil {
		landings = &facts.Landings{Store: t.Store, Ledger: t.Ledger, Tip: t.tip(ctx, target), From: t.from[target]}
		t.landings[target] = landings
	}
	where := landings.Find(ctx, w.Seq, w.Outline, w.Unlanded)
	if where == facts.NotInTarget {
		w.Unlanded = landings.Tip
	}
	return where == facts.InTarget
}

// searches counts the candidates that needed git processes of their own.
func (t *targets) searches() int {
	count := 0
	for _, landings := range t.landings {
		count += landings.Searches
	}
	return count
}
