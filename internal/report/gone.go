package report

import (
	"context"

	"seconder/internal/record"
)

// Gone returns the record of a candidate whose git objects are gone, or nil if they are there.
func (r Reader) Gone(ctx context.Context, c *record.Candidate) (*Past, error) {
	if !r.isGone(ctx, c) {
		return nil, nil
	}
	thread, err := r.thread(ctx, c.Thread)
	if err != nil {
		return nil, err
	}
	p := &Past{ObjectsGone: true}
	for _, rec := range thread {
		if e := eventOf(rec); e.Who != "" {
			p.Events = append(p.Events, e)
		}
	}
	return p, r.recount(ctx, p, c, thread)
}

// isGone reports whether a commit that the candidate stands on is surely missing.
func (r Reader) isGone(ctx context.Context, c *record.Candidate) bool {
	now, err := r.Current(ctx, c)
	return err == nil && r.Store.Lacks(ctx, []string{c.Head, c.Base, c.Proposal.Tip, c.Proposal.Trunk}, now.Tip)
}
