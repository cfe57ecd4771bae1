package report

import (
	"context"
	"time"

	"seconder/internal/desk/facts"
	"seconder/internal/desk/stats"
	"seconder/internal/sys/ledger"
)

// Stats counts what happened from a time on, or with the zero time all that did. Imported history is left out.
func (r Reader) Stats(ctx context.Context, since time.Time) (stats.Stats, error) {
	if r.Ledger == nil {
		return stats.None(since), nil
	}
	var b backlog
	if err := b.update(ctx, r); err != nil {
		return stats.Stats{}, err
	}
	source := stats.Source{Ledger: r.Ledger, UpTo: b.Mark.Seq, Unlanded: map[string]bool{}, Pending: r.Pending}
	for _, w := range b.Open {
		source.Unlanded[w.ID] = w.Proposal.Rewrite == nil || !r.rewrote(ctx, w, b.Mark)
	}
	figures, err := stats.Count(ctx, source, since)
	if err != nil {
		return stats.Stats{}, err
	}
	forgotten, err := r.Forgotten(ctx, since)
	figures.Forgotten = len(forgotten)
	return figures, err
}

// rewrote reports whether a forced push has landed, which the backlog leaves open. In doubt it has not.
func (r Reader) rewrote(ctx context.Context, w waiting, mark ledger.Position) bool {
	t, err := r.readThread(ctx, w, mark)
	if err != nil {
		return false
	}
	p, err := r.Current(ctx, t.candidate)
	if err != nil {
		return false
	}
	landed, _ := facts.HasLanded(ctx, r.Store, t.candidate, p.Tip, t.records)
	return landed
}
