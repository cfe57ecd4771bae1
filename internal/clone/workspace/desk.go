package workspace

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

// Targets keeps a clone's target: in its own ledger, or in its login to a server.
type Targets interface {
	Target(context.Context) (*record.Target, error)
	SetTarget(context.Context, record.Caller, record.Target) (*record.Target, error)
	Published(context.Context, record.Caller) (*record.Target, error)
	Advance(context.Context, record.Caller, record.Proposal) (*record.Target, error)
}

// Carry carries an operation out for the workspace's caller, wherever the project's ledger is.
func (w *Workspace) Carry(ctx context.Context, e ops.Errand) error {
	if w.Server != nil {
		return w.Server.Carry(ctx, w.Caller, e)
	}
	return e.Run(ctx, ops.Session{Desk: w.Local, Reports: w.Reader(), Caller: w.Caller})
}

// Reader reads a ledger that is in this clone.
func (w *Workspace) Reader() report.Reader {
	return report.Reader{Store: w.Store, Ledger: w.Local.Ledger(), Current: w.Current}
}

// Code returns what finds the lines around a finding. Where it finds none, the finding is shown with its quote.
func (w *Workspace) Code(ctx context.Context) func(candidate string, f record.Finding) []report.Line {
	return func(candidate string, f record.Finding) []report.Line {
		lines, _ := ops.Excerpt.Call(ctx, w, ops.ExcerptRequest{Candidate: candidate, Finding: f})
		return lines
	}
}

// Waiting lists the caller's inbox, and marks nothing as read.
// waited is the sequence number at which a wait began, or 0.
func (w *Workspace) Waiting(ctx context.Context, waited int64) ([]report.Item, error) {
	found, err := ops.Inbox.Call(ctx, w, ops.Look{Waited: waited, AsPerson: w.Caller.IsPerson()})
	items := []report.Item{}
	for _, one := range found {
		one.Item.Seq, one.Item.Proposal = one.Seq, one.Proposal
		items = append(items, one.Item)
	}
	return items, err
}
