package report

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"seconder/internal/coverage"
	"seconder/internal/gate"
	"seconder/internal/ledger"
	"seconder/internal/record"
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
	// Reviewer and Vendor are those of the round under way, or else of the last. Outcome is the last one's.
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
	if r.Book == nil {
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
			row.State, row.Failure = gate.Held, err.Error()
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

func (q *Queue) recall(ctx context.Context, r Reader, latest waiting) (*thread, error) {
	if was := q.threads[latest.Seq]; was != nil && was.stands(ctx, r, q.backlog.Mark) {
		return was, nil
	}
	t, err := r.readThread(ctx, latest, q.backlog.Mark)
	if err == nil {
		err = t.gather(ctx, r)
	}
	return t, err
}

// thread is what was found out about a latest candidate, with the ledger up to a mark.
type thread struct {
	candidate *record.Candidate
	records   record.Set
	mark      ledger.Mark
	proposal  record.Proposal
	// unlanded is a tip whose history is known to lack the candidate.
	unlanded string
	// facts is nil when it has landed, its pull request is closed, or its objects are gone.
	facts *coverage.Snapshot
	keys  ledger.Watch
	// heldBy is the person who has put the hold label on its pull request.
	heldBy string
}

// readThread returns as much as it could read, also with an error.
func (r Reader) readThread(ctx context.Context, latest waiting, mark ledger.Mark) (*thread, error) {
	t := &thread{mark: mark, unlanded: latest.Unlanded}
	found, err := r.Book.Newest(ctx, latest.Seq, 1, ledger.KindKey(&record.Candidate{}))
	if t.candidate = record.Last[*record.Candidate](found); t.candidate == nil {
		return t, cmp.Or(err, fmt.Errorf("the ledger has lost candidate %s; run seconder doctor", latest.ID))
	}
	t.records, err = r.Book.Find(ctx, mark.Seq, coverage.ThreadKey(t.candidate.Thread))
	return t, err
}

func (t *thread) gather(ctx context.Context, r Reader) (err error) {
	c := t.candidate
	keys := []ledger.Key{coverage.ThreadKey(c.Thread)}
	defer func() {
		// Nobody can act on a change that is gone, and it must not keep the others from being listed.
		if t.keys = r.Book.Watch(keys...); err != nil && r.isGone(ctx, c) {
			err = nil
		}
	}()
	if offer := c.Proposal.Pull; offer != nil {
		keys = append(keys, coverage.PullKey(offer.Number))
		pull, err := coverage.PullOf(ctx, r.Book, offer.Number)
		if t.heldBy = pull.HeldBy; err != nil || pull.Closed {
			return err
		}
	}
	if t.proposal, err = r.Current(ctx, c); err != nil {
		return err
	}
	gather := coverage.GatherAt
	if p := t.proposal; t.unlanded != "" && p.Tip == t.unlanded && p.Trunk == p.Tip {
		gather = coverage.Unlanded(c.ID).GatherAt
	} else if landed, err := r.landed(ctx, c, p, t.records); landed || err != nil {
		return err
	}
	found, err := gather(ctx, r.Store, r.Book, t.proposal, time.Now(), t.mark.Seq)
	if err != nil {
		return err
	}
	facts := found.Snapshot()
	keys, facts.Keys, t.facts = append(keys, facts.Keys...), nil, &facts
	return nil
}

// stands reports whether gathering again would find the same.
func (t *thread) stands(ctx context.Context, r Reader, mark ledger.Mark) bool {
	// A closed pull request was never aimed.
	if t.proposal.Head != "" {
		if p, err := r.Current(ctx, t.candidate); err != nil || !reflect.DeepEqual(p, t.proposal) {
			return false
		}
	}
	if t.mark == mark {
		return true
	}
	now, quiet, _ := r.Book.Quiet(ctx, t.mark, t.keys) // Gathering again reports the error.
	if quiet {
		t.mark = now
	}
	return quiet
}

func (t *thread) since() time.Time {
	if len(t.records) == 0 {
		return t.candidate.At
	}
	return t.records[len(t.records)-1].Header().At
}

func (t *thread) describe() Row {
	c := t.candidate
	return Row{Candidate: c.ID, Subject: subject(c), Branch: c.Proposal.Branch, Issue: c.Proposal.Issue, Target: c.Proposal.Target,
		Authors: authorsOf(c, t.records), Files: len(cmp.Or(c.Onto, &c.Span).Files), Since: t.since(), Seq: c.Seq}
}

func (t *thread) row(now time.Time) Row {
	row, d := t.describe(), t.facts.DecideLabelled(now, t.heldBy)
	row.State, row.Needs, row.Reasons = d.State, d.Needs, d.Reasons
	var counted record.Risk
	for _, review := range d.Reviews {
		if review.Risk.Rank() > 0 && (counted == "" || (review.Counted && review.Risk.Rank() >= counted.Rank())) {
			if row.Risk, row.RiskReason = review.Risk, review.RiskReason; review.Counted {
				counted = review.Risk
			}
		}
	}
	if last := record.Last[*record.Review](t.records); last != nil {
		row.Reviewer, row.Vendor, row.Outcome = last.By().String(), last.Vendor, last.Outcome
	}
	for _, a := range gate.Running(t.records, now) {
		row.Running, row.Reviewer, row.Vendor = true, "", ""
		for _, claim := range record.All[*record.Claim](t.records) {
			if claim.Assignment == a.ID {
				row.Reviewer, row.Vendor = claim.Reviewer.String(), claim.Reviewer.Vendor
			}
		}
	}
	return row
}

// authorsOf names each author of the candidate's thread once.
func authorsOf(c *record.Candidate, records record.Set) (names []string) {
	for _, seat := range gate.AuthorsOf(append(slices.Clip(records), c), c.Thread).Seats {
		if !slices.Contains(names, seat.String()) {
			names = append(names, seat.String())
		}
	}
	return names
}
