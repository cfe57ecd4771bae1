package client

import (
	"context"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/desk/stats"
)

// Reports has the methods of report.Reader that a client needs.
type Reports struct{ Desk *Desk }

// Show calls the server.
func (r Reports) Show(ctx context.Context, c *record.Candidate) (report.Shown, error) {
	return send(ctx, r.Desk, ops.Show, ops.ID{ID: c.ID})
}

// ShowChange calls the server.
func (r Reports) ShowChange(ctx context.Context, p record.Proposal) (report.Shown, error) {
	return send(ctx, r.Desk, ops.ShowChange, p)
}

// Evidence calls the server.
func (r Reports) Evidence(ctx context.Context, c *record.Candidate) (report.Evidence, error) {
	return send(ctx, r.Desk, ops.Evidence, ops.ID{ID: c.ID})
}

// Latest calls the server.
func (r Reports) Latest(ctx context.Context, s report.Search) (*record.Candidate, error) {
	if r.Desk.Person {
		s.Owner = r.Desk.Holder
	}
	return send(ctx, r.Desk, ops.Latest, s)
}

// Log calls the server.
func (r Reports) Log(ctx context.Context, count int) ([]report.Event, error) {
	return send(ctx, r.Desk, ops.Log, ops.Count{Count: count})
}

// Stats calls the server.
func (r Reports) Stats(ctx context.Context, since time.Time) (stats.Stats, error) {
	return send(ctx, r.Desk, ops.Stats, ops.Since{Since: since})
}

// Defects calls the server.
func (r Reports) Defects(ctx context.Context) ([]*record.Defect, error) {
	return send(ctx, r.Desk, ops.Defects, ops.None{})
}

// Seats calls the server.
func (r Reports) Seats(ctx context.Context, _ record.Caller) ([]report.Seat, error) {
	return send(ctx, r.Desk, ops.Seats, ops.None{})
}

// StoredPatch calls the server.
func (r Reports) StoredPatch(ctx context.Context, c *record.Candidate) (string, error) {
	patch, err := send(ctx, r.Desk, ops.Patch, ops.ID{ID: c.ID})
	return string(patch), err
}

// Packet calls the server.
func (r Reports) Packet(ctx context.Context, c *record.Candidate) (*report.Packet, gate.Decision, error) {
	handed, err := send(ctx, r.Desk, ops.Packet, ops.ID{ID: c.ID})
	return handed.Packet, handed.Decision, err
}

// Excerpt returns nothing if the server does not answer, and the finding is then shown with its quote.
func (r Reports) Excerpt(ctx context.Context, candidate string, f record.Finding) []report.Line {
	lines, _ := send(ctx, r.Desk, ops.Excerpt, ops.ExcerptRequest{Candidate: candidate, Finding: f})
	return lines
}

// Inbox calls the server.
func (r Reports) Inbox(ctx context.Context, caller record.Caller, waited int64) ([]report.Item, error) {
	found, err := send(ctx, r.Desk, ops.Inbox, ops.Look{Waited: waited, AsPerson: caller.IsPerson()})
	items := []report.Item{}
	for _, one := range found {
		one.Item.Seq, one.Item.Proposal = one.Seq, one.Proposal
		items = append(items, one.Item)
	}
	return items, err
}

// Revision calls the server.
func (r Reports) Revision(ctx context.Context) (int64, error) {
	now, err := send(ctx, r.Desk, ops.Revision, ops.Watch{})
	return now.Seq, err
}

// AwaitChange has the server wait.
func (r Reports) AwaitChange(ctx context.Context, revision int64, limit time.Duration) error {
	_, err := send(ctx, r.Desk, ops.Revision, ops.Watch{After: revision, Milliseconds: limit.Milliseconds()})
	return err
}
