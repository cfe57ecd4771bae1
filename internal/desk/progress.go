package desk

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/ledger"
)

// Progress is where an assignment stands.
type Progress struct {
	Assignment *record.Assignment `json:"assignment"`
	Done       bool               `json:"done"`
	// Claim is the latest claim, and Answered counts the parts of its round that have a verdict.
	Claim    *record.Claim `json:"claim,omitempty"`
	Answered int           `json:"answered"`
	// Failures are the runs that have ended without a verdict so far.
	Failures []*record.Review `json:"failures,omitempty"`
	// Awaited is the claim under which a standing reviewer is waited for. Gone is set when that one is not live.
	Awaited *record.Claim `json:"awaited,omitempty"`
	Gone    bool          `json:"gone,omitempty"`
	// Seq is the sequence number of the latest record that bears on the assignment.
	Seq int64 `json:"seq"`
}

// Progress reads an assignment's state.
func (d *Desk) Progress(ctx context.Context, id string) (Progress, error) {
	a, err := byID[*record.Assignment](ctx, d, id, "run seconder review")
	if err != nil {
		return Progress{}, err
	}
	head, err := d.ledger.Head(ctx)
	if err != nil {
		return Progress{}, err
	}
	records, err := d.ledger.Find(ctx, head, keys.Thread(a.Thread))
	p := progressOf(a, records)
	if err != nil {
		return p, err
	}
	if p.Done || p.Awaited == nil {
		return p, nil
	}
	seats, err := d.Roster(ctx)
	live := seats.Find(func(m roster.Member) bool { return m.Live && m.ID == p.Awaited.Reviewer.Member })
	p.Seq = max(p.Seq, seats.Seq)
	p.Gone = !p.Awaited.Queued && live == nil
	return p, err
}

func progressOf(a *record.Assignment, records record.Set) Progress {
	p := Progress{Assignment: a, Awaited: gate.Awaited(records, a.ID)}
	for _, r := range records {
		p.Seq = r.Header().Seq
		switch r := r.(type) {
		case *record.Close:
			p.Done = p.Done || r.Assignment == a.ID
		case *record.Claim:
			if r.Assignment == a.ID {
				p.Claim = r
				p.Answered = 0
			}
		case *record.Review:
			if r.Assignment == a.ID && !r.Outcome.IsVerdict() {
				p.Failures = append(p.Failures, r)
			} else if p.Claim != nil && r.Round == p.Claim.Round && !r.Provisional {
				p.Answered++
			}
		}
	}
	return p
}

// midRound reports whether the latest claim's round has neither finished nor failed.
func (p Progress) midRound() bool {
	return p.Claim != nil && p.Answered < p.Claim.Parts &&
		!slices.ContainsFunc(p.Failures, func(r *record.Review) bool { return r.Round == p.Claim.Round })
}

// Revision changes whenever the ledger does. It is cheap enough to poll.
func (d *Desk) Revision(ctx context.Context) (int64, error) { return d.ledger.Head(ctx) }

// Unfinished returns the recent assignments that are still open, oldest first.
func (d *Desk) Unfinished(ctx context.Context) ([]*record.Assignment, error) {
	const recent = 1000
	found, err := d.ledger.Latest(ctx, recent, ledger.KindKey(&record.Assignment{}), ledger.KindKey(&record.Close{}))
	return record.OpenAssignments(found), err
}
