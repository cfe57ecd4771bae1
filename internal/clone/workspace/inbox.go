package workspace

import (
	"context"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

// Inbox returns what waits for the caller in the checkout that open opens. For up to wait, it waits for something
// that the caller must do, or for a notice. A seat stays live meanwhile.
func Inbox(ctx context.Context, open func(desk.Access) (*Workspace, error), wait time.Duration) ([]report.Item, error) {
	in := inbox{open: open, wait: wait, start: time.Now()}
	for {
		items, done, err := in.round(ctx)
		if err != nil {
			return items, err
		}
		if done {
			return items, nil
		}
	}
}

// inbox is one wait for the caller's inbox.
type inbox struct {
	open  func(desk.Access) (*Workspace, error)
	wait  time.Duration
	start time.Time
	// began is the sequence number at which the wait began, or 0 for a caller who does not wait.
	began int64
}

// round looks once. Unless that ends the wait, it then pauses until the ledger changes or it is time to look again.
func (in *inbox) round(ctx context.Context) (items []report.Item, done bool, err error) {
	// Each look opens the workspace anew, since branches move and a first ledger may appear.
	w, err := in.open(desk.Read)
	if err != nil {
		return nil, false, err
	}
	defer w.Close()
	seen, err := ops.Revision.Call(ctx, w, ops.Watch{})
	if err != nil {
		return nil, false, err
	}
	if in.began == 0 && in.wait != 0 {
		in.began = max(seen.Seq, 1)
	}
	items, err = w.look(ctx, in.open, in.began)
	if err != nil {
		return items, false, err
	}
	pause := 2 * time.Second
	if w.Server != nil {
		pause = ops.LongestWait
	}
	if in.wait != Forever {
		pause = min(pause, in.wait-time.Since(in.start))
	}
	endsWait := func(item report.Item) bool {
		// A seat's own held work would at once end each of its waits for work to review.
		stale := w.seated && item.Kind == report.ForAuthor && item.Since.Before(in.start)
		return (item.Yours && !stale) || item.Kind == report.Notice
	}
	if pause <= 0 || slices.ContainsFunc(items, endsWait) {
		return items, true, nil
	}
	_, err = ops.Revision.Call(ctx, w, ops.Watch{After: seen.Seq, Milliseconds: pause.Milliseconds()})
	return items, false, err
}

// look reads the inbox once. Only a seat, or a reader of notices, writes.
func (w *Workspace) look(ctx context.Context, open func(desk.Access) (*Workspace, error), began int64) ([]report.Item, error) {
	seats, err := ops.Seats.Call(ctx, w, ops.None{})
	if err != nil {
		return nil, err
	}
	w.seated = slices.ContainsFunc(seats, func(s report.Seat) bool { return s.You })
	if w.seated {
		if err := attend(ctx, open, 0); err != nil {
			return nil, err
		}
	}
	items, err := w.Waiting(ctx, began)
	if err != nil {
		return items, err
	}
	var read int64
	for i, item := range items {
		read = max(read, item.Seq)
		if len(item.Reasons) == 0 {
			continue
		}
		if w.target == nil {
			if err := w.loadTarget(ctx); err != nil {
				return nil, err
			}
		}
		d, err := w.AddHints(ctx, item.Proposal, gate.Decision{Candidate: item.Candidate, Reasons: item.Reasons})
		if err != nil {
			return nil, err
		}
		items[i].Reasons = d.Reasons
	}
	if read > 0 {
		return items, attend(ctx, open, read)
	}
	return items, nil
}

// attend records that the caller is here, and has read the notices up to a sequence number.
// With nothing read, it is a seat that has come, so the reviews that wait for one are moved on.
func attend(ctx context.Context, open func(desk.Access) (*Workspace, error), read int64) error {
	writer, err := open(desk.Write)
	if err != nil {
		return err
	}
	defer writer.Close()
	if writer.Writable() != nil {
		return nil
	}
	if _, err := ops.Attend.Call(ctx, writer, ops.Seq{Seq: read}); err != nil {
		return err
	}
	if read > 0 {
		return nil
	}
	return writer.RerouteReviews(ctx)
}
