package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// statsStride is how many records are read before the threads that they complete are counted and let go.
const statsStride = 8192

// Stats counts what happened from a time on, or with the zero time all that did. Imported history is left out.
func (r Reader) Stats(ctx context.Context, since time.Time) (Stats, error) {
	s := &statsScan{sums: newSums(since, time.Now()), begins: map[string]int64{}, open: map[string]bool{}, reading: map[string]record.Set{}}
	if r.Ledger == nil {
		return s.result(), nil
	}
	var b backlog
	if err := b.update(ctx, r); err != nil {
		return Stats{}, err
	}
	for _, w := range b.Open {
		s.open[w.ID] = w.Proposal.Rewrite == nil || !r.rewrote(ctx, w, b.Mark)
	}
	if err := r.scanSound(ctx, 0, b.Mark.Seq, s.noteBeginning, &record.Candidate{}); err != nil {
		return Stats{}, err
	}
	for upTo := b.Mark.Seq; upTo > 0 && (!s.past || len(s.reading) > 0); upTo -= statsStride {
		err := r.scanSound(ctx, max(0, upTo-statsStride), upTo, s.take,
			&record.Candidate{}, &record.Submission{}, &record.Review{}, &record.Disposal{}, &record.Exception{})
		if err != nil {
			return Stats{}, err
		}
		for _, records := range s.whole {
			c, err := r.courseOf(ctx, records, !s.open[record.Last[*record.Candidate](records).ID])
			if err != nil {
				return Stats{}, err
			}
			c.count(s.sums)
		}
		s.whole = nil
	}
	forgotten, err := r.Forgotten(ctx, since)
	stats := s.result()
	stats.Forgotten = len(forgotten)
	return stats, err
}

// rewrote reports whether a forced push has landed, which the backlog leaves open. In doubt it has not.
func (r Reader) rewrote(ctx context.Context, w waiting, mark ledger.Position) bool {
	t, err := r.readThread(ctx, w, mark)
	if err != nil {
		return false
	}
	p, err := r.Current(ctx, t.candidate)
	if err != nil {
		return false
	}
	landed, _ := r.landed(ctx, t.candidate, p, t.records)
	return landed
}

// scanSound stops at a record that cannot be read, since figures that leave one out would pass for whole.
func (r Reader) scanSound(ctx context.Context, after, upTo int64, each func(ledger.Stored) error, kinds ...record.Record) (failed error) {
	var keys []ledger.Key
	for _, kind := range kinds {
		keys = append(keys, ledger.KindKey(kind))
	}
	err := r.Ledger.Scan(ctx, after, upTo, keys, func(s ledger.Stored) bool {
		if failed = s.Damage; failed == nil {
			failed = each(s)
		}
		return failed == nil
	})
	return cmp.Or(err, failed)
}

// statsScan reads the ledger from its end, and keeps a thread's records only until it meets the first of them.
type statsScan struct {
	*sums
	// begins has each thread's first sequence number, and open the latest candidates that have not landed.
	begins map[string]int64
	open   map[string]bool
	// reading has records newest first, and whole oldest first.
	reading map[string]record.Set
	whole   []record.Set
	// past is set once records are so old that only those of the threads being read matter.
	past bool
}

func (s *statsScan) noteBeginning(stored ledger.Stored) error {
	s.begins[string(threadOf(stored.Body))] = stored.Seq
	return nil
}

func (s *statsScan) take(stored ledger.Stored) error {
	if thread := threadOf(stored.Body); s.past && thread != nil && s.reading[string(thread)] == nil {
		return nil
	}
	rec := record.New(stored.Kind)
	if err := json.Unmarshal(abridged(rec, stored.Body), rec); err != nil {
		return fmt.Errorf("record %d cannot be read: %w; run seconder doctor", stored.Seq, err)
	}
	rec.Header().Seq = stored.Seq
	// The clocks that wrote the records need not agree.
	s.past = s.past || rec.Header().At.Add(day).Before(s.Since)
	threads := []string{string(threadOf(stored.Body))}
	if e, is := rec.(*record.Exception); is {
		s.exception(e)
		threads = e.Threads
	}
	for _, thread := range threads {
		if s.begins[thread] == 0 || (s.past && s.reading[thread] == nil) {
			continue
		}
		s.reading[thread] = append(s.reading[thread], rec)
		if records := s.reading[thread]; s.begins[thread] == stored.Seq {
			slices.Reverse(records)
			s.whole = append(s.whole, records)
			delete(s.reading, thread)
			delete(s.begins, thread)
		}
	}
	return nil
}

// threadOf finds the field without decoding the record, since a string cannot hold a bare quote.
func threadOf(body []byte) []byte {
	_, rest, _ := bytes.Cut(body, []byte(`"thread":"`))
	thread, _, _ := bytes.Cut(rest, []byte(`"`))
	return thread
}

// abridged leaves out a candidate's proposal, files and sketch, which would take most of the time.
func abridged(rec record.Record, body []byte) []byte {
	if _, is := rec.(*record.Candidate); !is || bytes.Contains(body, []byte(`,"follows":`)) || bytes.Contains(body, []byte(`,"forgotten":`)) {
		return body
	}
	front, rest, _ := bytes.Cut(body, []byte(`,"proposal":`))
	id, patch, by := bytes.LastIndex(rest, []byte(`,"patch_id":`)), bytes.LastIndex(rest, []byte(`,"patch":`)), bytes.LastIndex(rest, []byte(`,"by":`))
	if id < 0 || patch < id || by < patch {
		return body
	}
	return slices.Concat(front, rest[id:patch], rest[by:])
}
