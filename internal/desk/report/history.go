package report

import (
	"context"
	"math"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Entry is a line of the history: a candidate with what its records say, without a fresh decision.
type Entry struct {
	// Branch is a full ref name.
	Candidate, Subject, Branch, Issue string
	Authors                           []string
	At                                time.Time
	Seq                               int64
	// Outcome and Reviewer are those of its last review. Risk is the highest that any review gave.
	Outcome    record.Outcome
	Risk       record.Risk
	Reviewer   string
	Exceptions []record.ExceptionKind
	// Superseded is set when its thread has a later candidate. What is Imported admits nothing.
	Superseded, Imported bool
	// Failure is set when its records cannot be read.
	Failure string
}

// History returns up to count candidates, newest first, from before a sequence number or with 0 from
// the end. Each word of the query must occur in the candidate, its reviews or its exceptions.
func (r Reader) History(ctx context.Context, query string, before int64, count int) ([]Entry, error) {
	head, err := r.Revision(ctx)
	if err != nil {
		return nil, err
	}
	if head == 0 || count <= 0 {
		return nil, nil
	}
	if before <= 0 {
		before = math.MaxInt64
	}
	words := newSearch(query)
	upTo := min(head, before-1)
	under := []ledger.Key{ledger.KindKey(&record.Candidate{}), keys.ImportedEvent}
	if !words.empty() {
		// A word can be in a review that came after the page's last candidate.
		under = append(under, keys.Kinds(&record.Review{}, &record.Exception{})...)
		upTo = head
	}
	var entries []Entry
	// found has the candidates by the index of their entries.
	found := map[int]*record.Candidate{}
	err = r.Ledger.Scan(ctx, 0, upTo, under, func(s ledger.Stored) bool {
		c, err := words.sift(s)
		switch {
		case s.Seq >= before:
		case err != nil:
			entries = append(entries, Entry{Candidate: s.ID, Seq: s.Seq, Failure: err.Error()})
		case c != nil:
			found[len(entries)] = c
			entries = append(entries, Entry{Seq: s.Seq, Imported: s.Kind != c.StoredAs()})
		}
		return len(entries) < count
	})
	if err != nil {
		return nil, err
	}
	for i, c := range found {
		r.fillEntry(ctx, &entries[i], c, head)
	}
	return entries, ctx.Err()
}

// recordsOf returns a thread's records. Those of an imported thread are as they were first stored.
func (r Reader) recordsOf(ctx context.Context, thread string, imported bool, head int64) (record.Set, error) {
	if !imported {
		return r.Ledger.Find(ctx, head, keys.Thread(thread))
	}
	found, err := r.Ledger.Find(ctx, head, keys.ImportedThread(thread))
	if err != nil {
		return nil, err
	}
	return originals(found)
}

func (r Reader) fillEntry(ctx context.Context, e *Entry, c *record.Candidate, head int64) {
	records, err := r.recordsOf(ctx, c.Thread, e.Imported, head)
	if err != nil {
		e.Failure = err.Error()
	}
	e.Candidate = c.ID
	e.Subject = Subject(c)
	e.Branch = c.Proposal.Branch
	e.Issue = c.Proposal.Issue
	e.At = c.At
	e.Authors = authorsOf(c, records)
	for _, rec := range records {
		switch rec := rec.(type) {
		case *record.Candidate:
			e.Superseded = rec.ID != c.ID
		case *record.Review:
			if rec.Candidate != c.ID {
				continue
			}
			e.Outcome = rec.Outcome
			e.Reviewer = rec.By().String()
			if rec.Risk.Rank() > e.Risk.Rank() {
				e.Risk = rec.Risk
			}
		case *record.Exception:
			if rec.Candidate == c.ID && !slices.Contains(e.Exceptions, rec.Kind) {
				e.Exceptions = append(e.Exceptions, rec.Kind)
			}
		}
	}
}
