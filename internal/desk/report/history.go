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
	// Outcome and Reviewer are those of its last review. Risk is the highest that any gave.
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
	if err != nil || head == 0 || count <= 0 {
		return nil, err
	}
	if before <= 0 {
		before = math.MaxInt64
	}
	words, upTo := newSieve(query), min(head, before-1)
	under := []ledger.Key{ledger.KindKey(&record.Candidate{}), keys.ImportedEvent}
	if !words.empty() {
		under, upTo = append(under, ledger.KindKey(&record.Review{}), ledger.KindKey(&record.Exception{})), head
	}
	var entries []Entry
	var found []*record.Candidate
	err = r.Ledger.Scan(ctx, 0, upTo, under, func(s ledger.Stored) bool {
		c, err := words.sift(s)
		if s.Seq >= before {
			return true
		} else if err != nil {
			entries, found = append(entries, Entry{Candidate: s.ID, Seq: s.Seq, Failure: err.Error()}), append(found, nil)
		} else if c != nil {
			entries, found = append(entries, Entry{Seq: s.Seq, Imported: s.Kind != c.StoredAs()}), append(found, c)
		}
		return len(entries) < count
	})
	if err != nil {
		return nil, err
	}
	for i, c := range found {
		if c != nil {
			r.fillEntry(ctx, &entries[i], c, head)
		}
	}
	return entries, ctx.Err()
}

func (r Reader) fillEntry(ctx context.Context, e *Entry, c *record.Candidate, head int64) {
	key := keys.Thread(c.Thread)
	if e.Imported {
		key = keys.ImportedThread(c.Thread)
	}
	records, err := r.Ledger.Find(ctx, head, key)
	if e.Imported && err == nil {
		records, err = originals(records)
	}
	if err != nil {
		e.Failure = err.Error()
	}
	e.Candidate, e.Subject, e.Branch, e.Issue, e.At = c.ID, Subject(c), c.Proposal.Branch, c.Proposal.Issue, c.At
	e.Authors = authorsOf(c, records)
	for _, rec := range records {
		switch rec := rec.(type) {
		case *record.Candidate:
			e.Superseded = rec.ID != c.ID
		case *record.Review:
			if rec.Candidate != c.ID {
				continue
			}
			if e.Outcome, e.Reviewer = rec.Outcome, rec.By().String(); rec.Risk.Rank() > e.Risk.Rank() {
				e.Risk = rec.Risk
			}
		case *record.Exception:
			if rec.Candidate == c.ID && !slices.Contains(e.Exceptions, rec.Kind) {
				e.Exceptions = append(e.Exceptions, rec.Kind)
			}
		}
	}
}
