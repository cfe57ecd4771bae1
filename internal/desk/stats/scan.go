package stats

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// Source is what the figures are counted from.
type Source struct {
	Ledger *ledger.Ledger
	// UpTo is the sequence number of the last record to count.
	UpTo int64
	// Unlanded marks the threads' latest candidates that the target lacks. Every other thread has landed.
	Unlanded map[string]bool
	// Pending decides on a candidate, given its thread's records. The decision has no state if nobody can act on it.
	Pending func(context.Context, *record.Candidate, record.Set) (gate.Decision, error)
}

// stride is how many records are read before the threads that they complete are counted and let go.
const stride = 8192

// None returns the figures of a project that has no ledger.
func None(since time.Time) Stats { return newSums(since, time.Now()).result() }

// Count returns the figures from a time on, or with the zero time those of the whole ledger. It leaves Forgotten unset.
func Count(ctx context.Context, source Source, since time.Time) (Stats, error) {
	s := &scan{sums: newSums(since, time.Now()), begins: map[string]int64{}, reading: map[string]record.Set{}}
	if err := source.each(ctx, 0, source.UpTo, keys.Kinds(&record.Candidate{}), s.noteBeginning); err != nil {
		return Stats{}, err
	}
	counted := keys.Kinds(&record.Candidate{}, &record.Submission{}, &record.Review{}, &record.Disposal{}, &record.Exception{})
	for upTo := source.UpTo; upTo > 0 && !s.done(); upTo -= stride {
		if err := source.each(ctx, max(0, upTo-stride), upTo, counted, s.take); err != nil {
			return Stats{}, err
		}
		for _, records := range s.whole {
			t, err := source.threadOf(ctx, records)
			if err != nil {
				return Stats{}, err
			}
			t.count(s.sums)
		}
		s.whole = nil
	}
	return s.result(), nil
}

// each visits records, newest first. It stops at one that cannot be read, since figures that leave
// a record out would pass for whole.
func (s Source) each(ctx context.Context, after, upTo int64, under []ledger.Key, visit func(ledger.Stored) error) error {
	var failed error
	err := s.Ledger.Scan(ctx, after, upTo, under, func(stored ledger.Stored) bool {
		if stored.Damage != nil {
			failed = stored.Damage
			return false
		}
		failed = visit(stored)
		return failed == nil
	})
	return cmp.Or(err, failed)
}

// scan reads the ledger from its end, and keeps a thread's records only until it meets the first of them.
type scan struct {
	*sums
	// begins has each thread's first sequence number.
	begins map[string]int64
	// reading has the records of the threads whose beginning is still to come, newest first.
	reading map[string]record.Set
	// whole has the threads that are ready to be counted, each with its records oldest first.
	whole []record.Set
	// past is set once records are so old that only those of the threads being read matter.
	past bool
}

func (s *scan) done() bool { return s.past && len(s.reading) == 0 }

func (s *scan) noteBeginning(stored ledger.Stored) error {
	var c struct {
		Thread string `json:"thread"`
	}
	if err := decode(stored, &c); err != nil {
		return err
	}
	s.begins[c.Thread] = stored.Seq
	return nil
}

func (s *scan) take(stored ledger.Stored) error {
	rec, err := read(stored)
	if err != nil {
		return err
	}
	rec.Header().Seq = stored.Seq
	// The clocks that wrote the records need not agree, so a day is allowed for.
	if rec.Header().At.Add(day).Before(s.Since) {
		s.past = true
	}
	if e, is := rec.(*record.Exception); is {
		s.exception(e)
	}
	for _, thread := range threadsOf(rec) {
		s.file(thread, rec)
	}
	return nil
}

// file adds a record to a thread, which is whole once it has its first candidate.
func (s *scan) file(thread string, rec record.Record) {
	if s.begins[thread] == 0 || (s.past && s.reading[thread] == nil) {
		return
	}
	records := append(s.reading[thread], rec)
	if s.begins[thread] != rec.Header().Seq {
		s.reading[thread] = records
		return
	}
	slices.Reverse(records)
	s.whole = append(s.whole, records)
	delete(s.reading, thread)
	delete(s.begins, thread)
}

func threadsOf(rec record.Record) []string {
	switch r := rec.(type) {
	case *record.Candidate:
		return []string{r.Thread}
	case *record.Submission:
		return []string{r.Thread}
	case *record.Review:
		return []string{r.Thread}
	case *record.Disposal:
		return []string{r.Thread}
	case *record.Exception:
		return r.Threads
	}
	return nil
}

// abridged is the fields of a candidate that the figures need. Its proposal, files and sketch would
// take most of the time and memory.
type abridged struct {
	record.Meta
	Thread    string            `json:"thread"`
	Follows   [][]string        `json:"follows"`
	PatchID   string            `json:"patch_id"`
	Forgotten *record.Forgotten `json:"forgotten"`
	By        record.Caller     `json:"by"`
	Authors   []record.Caller   `json:"authors"`
	Vendors   []string          `json:"vendors"`
}

// read decodes a record. A plain candidate comes back abridged, and the rare follow-up or forgotten one whole.
func read(stored ledger.Stored) (record.Record, error) {
	rec := record.New(stored.Kind)
	if _, is := rec.(*record.Candidate); !is {
		return rec, decode(stored, rec)
	}
	var c abridged
	if err := decode(stored, &c); err != nil {
		return nil, err
	}
	if c.Follows != nil || c.Forgotten != nil {
		return rec, decode(stored, rec)
	}
	return &record.Candidate{Meta: c.Meta, Thread: c.Thread, PatchID: c.PatchID, By: c.By, Authors: c.Authors, Vendors: c.Vendors}, nil
}

func decode(stored ledger.Stored, into any) error {
	if err := json.Unmarshal(stored.Body, into); err != nil {
		return fmt.Errorf("record %d cannot be read: %w; run seconder doctor", stored.Seq, err)
	}
	return nil
}
