package report

import (
	"context"
	"sync"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
)

// Row is a thread's latest candidate.
type Row struct {
	// Branch and Target are full ref names.
	Candidate, Subject, Branch, Issue, Target string
	Authors                                   []string
	Files                                     int
	// Since is the time of the thread's newest record, and Seq the candidate's place in the ledger.
	Since time.Time
	Seq   int64

	State   gate.State
	Needs   gate.Needs
	Reasons []gate.Reason
	// Risk is the highest that a counted review gave, or else the last that any did.
	Risk       record.Risk
	RiskReason string
	// Reviewer and Vendor are those of the round under way, or else of the last. Outcome is that of the last review.
	Reviewer, Vendor string
	Outcome          record.Outcome
	Running          bool
	// Failure is set when its records cannot be read or decided on.
	Failure string
}

// Queue lists one project's open threads. It keeps the facts that no record has touched since, and
// always decides anew. The zero value is ready, and any number of goroutines can use it.
type Queue struct {
	mu      sync.Mutex
	backlog backlog
	threads map[int64]*thread
}

// Rows returns every thread that has not landed or been closed, oldest first.
func (q *Queue) Rows(ctx context.Context, r Reader) ([]Row, error) {
	if r.Ledger == nil {
		return nil, nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.backlog.update(ctx, r); err != nil {
		return nil, err
	}
	var rows []Row
	threads := map[int64]*thread{}
	for _, latest := range q.backlog.Open {
		t, err := q.recall(ctx, r, latest)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			row := Row{Candidate: latest.ID, Target: latest.Proposal.Target, Seq: latest.Seq}
			if t.candidate != nil {
				row = t.describe()
			}
			row.State = gate.Held
			row.Failure = err.Error()
			rows = append(rows, row)
			continue
		case t.facts != nil:
			rows = append(rows, t.row(time.Now()))
		}
		threads[latest.Seq] = t
	}
	q.threads = threads
	return rows, nil
}

// recall returns a thread as it was last gathered, if that still stands, and otherwise gathers it anew.
func (q *Queue) recall(ctx context.Context, r Reader, latest waiting) (*thread, error) {
	was := q.threads[latest.Seq]
	if was != nil && was.stands(ctx, r, q.backlog.Mark) {
		return was, nil
	}
	t, err := r.readThread(ctx, latest, q.backlog.Mark)
	if err != nil {
		return t, err
	}
	return t, t.gather(ctx, r)
}

func (t *thread) describe() Row {
	c := t.candidate
	return Row{Candidate: c.ID, Subject: Subject(c), Branch: c.Proposal.Branch, Issue: c.Proposal.Issue, Target: c.Proposal.Target,
		Authors: authorsOf(c, t.records), Files: len(c.Whole().Files), Since: t.since(), Seq: c.Seq}
}

func (t *thread) row(now time.Time) Row {
	row := t.describe()
	d := t.facts.DecideLabelled(now, t.heldBy)
	row.State, row.Needs, row.Reasons = d.State, d.Needs, d.Reasons
	var counted record.Risk
	for _, review := range d.Reviews {
		outranks := review.Counted && review.Risk.Rank() >= counted.Rank()
		if review.Risk.Rank() > 0 && (counted == "" || outranks) {
			row.Risk, row.RiskReason = review.Risk, review.RiskReason
			if review.Counted {
				counted = review.Risk
			}
		}
	}
	if last := record.Last[*record.Review](t.records); last != nil {
		row.Reviewer, row.Vendor, row.Outcome = last.By().String(), last.Vendor, last.Outcome
	}
	for _, a := range gate.Running(t.records, now) {
		row.Running = true
		row.Reviewer, row.Vendor = "", ""
		for _, claim := range record.All[*record.Claim](t.records) {
			if claim.Assignment == a.ID {
				row.Reviewer, row.Vendor = claim.Reviewer.String(), claim.Reviewer.Vendor
			}
		}
	}
	return row
}
