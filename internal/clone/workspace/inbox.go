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
// that is the caller's to do, or for a notice. A seat stays live meanwhile.
func Inbox(ctx context.Context, open func(desk.Access) (*Workspace, error), wait time.Duration) ([]report.Item, error) {
	var began int64
	for start := time.Now(); ; {
		// Each look opens the workspace anew, since branches move and a first ledger may appear.
		w, err := open(desk.Read)
		if err != nil {
			return nil, err
		}
		seen, err := ops.Revision.Call(ctx, w, ops.Watch{})
		if began == 0 && wait != 0 {
			began = max(seen.Seq, 1)
		}
		var items []report.Item
		if err == nil {
			items, err = w.look(ctx, open, began)
		}
		pause := 2 * time.Second
		if w.Server != nil {
			pause = ops.LongestWait
		}
		if wait != Forever {
			pause = min(pause, wait-time.Since(start))
		}
		done := pause <= 0 || slices.ContainsFunc(items, func(item report.Item) bool {
			// A seat's own held work would end each of its waits for others' at once.
			stale := w.seated && item.Kind == report.ForAuthor && item.Since.Before(start)
			return (item.Yours && !stale) || item.Kind == report.Notice
		})
		if err == nil && !done {
			_, err = ops.Revision.Call(ctx, w, ops.Watch{After: seen.Seq, Milliseconds: pause.Milliseconds()})
		}
		if w.Close(); err != nil || done {
			return items, err
		}
	}
}

// look reads the inbox once. Only a seat, or a reader of notices, writes.
func (w *Workspace) look(ctx context.Context, open func(desk.Access) (*Workspace, error), began int64) ([]report.Item, error) {
	seats, err := ops.Seats.Call(ctx, w, ops.None{})
	if err != nil {
		return nil, err
	}
	attend := func(read int64) error {
		writer, err := open(desk.Write)
		if err != nil {
			return err
		}
		defer writer.Close()
		if writer.Writable() != nil {
			return nil
		}
		if _, err := ops.Attend.Call(ctx, writer, ops.Seq{Seq: read}); err != nil || read > 0 {
			return err
		}
		return writer.RerouteReviews(ctx)
	}
	if w.seated = slices.ContainsFunc(seats, func(s report.Seat) bool { return s.You }); w.seated {
		if err := attend(0); err != nil {
			return nil, err
		}
	}
	items, err := w.Waiting(ctx, began)
	var read int64
	for i, item := range items {
		if read = max(read, item.Seq); len(item.Reasons) == 0 {
			continue
		}
		if w.target == nil {
			if w.target, err = w.Targets.Target(ctx); err != nil {
				return nil, err
			}
		}
		d, err := w.AddHints(ctx, item.Proposal, gate.Decision{Candidate: item.Candidate, Reasons: item.Reasons})
		if err != nil {
			return nil, err
		}
		items[i].Reasons = d.Reasons
	}
	if err == nil && read > 0 {
		err = attend(read)
	}
	return items, err
}
