package report

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// backlog rules out the threads that have landed, so that only the others need to be read. What has
// landed stays so for as long as the ledger and the branches only grow, and otherwise it starts anew.
type backlog struct {
	Mark ledger.Position `json:"mark"`
	// Tips are where the target branches stood. Their history holds every thread that was ruled out by one.
	Tips map[string]string `json:"tips"`
	// Open is every other thread, oldest first.
	Open []waiting `json:"open"`
	// Partial is set when time ran out, so that Open may hold many that have landed.
	Partial bool `json:"partial,omitempty"`

	// unsaved counts the threads that were ruled out or searched for since it was last saved.
	unsaved int
}

// waiting is a thread's latest candidate. Thread is empty when the record cannot be read.
type waiting struct {
	Seq int64 `json:"seq"`
	facts.Outline
	// Unlanded is a tip whose history is known to lack it.
	Unlanded string `json:"unlanded,omitempty"`
}

// The backlog is saved beside the store's objects, once that spares the next process this many threads.
const (
	backlogMemo = "backlog"
	worthSaving = 16
)

// update brings the backlog up to the ledger's end and the present tips. If time runs out, the next
// update goes on from there.
func (b *backlog) update(ctx context.Context, r Reader) error {
	next := *b
	if next.Mark.Seq == 0 {
		next = savedBacklog(r)
	}
	mark, err := r.Ledger.Position(ctx)
	if err != nil {
		return err
	}
	tips := newTargets(r)
	valid, err := next.stillValid(ctx, mark, tips)
	if err != nil {
		return err
	}
	if !valid {
		next = backlog{}
	}
	if !next.Partial {
		tips.from = next.Tips
		if mark == next.Mark && maps.Equal(tips.now, next.Tips) {
			*b = next
			return nil
		}
	}
	latest, err := next.readOn(ctx, r, mark.Seq)
	if err != nil {
		return err
	}
	var open []waiting
	for _, w := range latest {
		if !tips.have(ctx, &w) {
			open = append(open, w)
		}
	}
	unsaved := next.unsaved + len(latest) - len(open) + tips.searches()
	*b = backlog{Mark: mark, Tips: tips.now, Open: open, Partial: ctx.Err() != nil, unsaved: unsaved}
	if b.unsaved >= worthSaving || next.Partial {
		b.save(r)
	}
	return ctx.Err()
}

// stillValid reports whether the ledger and the targets have only grown since the last update. It
// looks up each of those targets' tips.
func (b *backlog) stillValid(ctx context.Context, mark ledger.Position, tips *targets) (bool, error) {
	if b.Mark.Seq == 0 {
		return false, nil
	}
	valid := mark == b.Mark
	if mark.Seq > b.Mark.Seq {
		_, grown, err := tips.Ledger.UnchangedSince(ctx, b.Mark, nil)
		if err != nil {
			return false, err
		}
		valid = grown
	}
	for target, was := range b.Tips {
		tip := tips.tip(ctx, target)
		if valid && tip != was {
			valid, _ = tips.Store.IsAncestor(ctx, was, tip) // A tip that is gone is no ancestor.
		}
	}
	return valid, nil
}

// readOn returns the open threads with those that have a new candidate, less those that have a record of landing.
func (b *backlog) readOn(ctx context.Context, r Reader, upTo int64) ([]waiting, error) {
	var open []waiting
	seen := map[string]bool{}
	landed := map[string]bool{}
	// Candidates come newest first, so the first of each thread is its latest.
	add := func(w waiting) {
		if landed[w.ID] {
			b.unsaved++
		} else if !seen[w.Thread] {
			open = append(open, w)
		}
		seen[w.Thread] = w.Thread != ""
	}
	err := r.Ledger.Scan(ctx, b.Mark.Seq, upTo, keys.Kinds(&record.Candidate{}, &record.Landed{}), func(s ledger.Stored) bool {
		var landing record.Landed
		if s.Kind != landing.StoredAs() {
			add(waitingOf(s))
		} else if decodes(s, &landing) {
			landed[landing.Candidate] = true
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	for _, w := range slices.Backward(b.Open) {
		add(w)
	}
	slices.Reverse(open)
	return open, nil
}

func waitingOf(s ledger.Stored) waiting {
	w := waiting{Seq: s.Seq}
	if !decodes(s, &w.Outline) {
		w.Outline = facts.Outline{ID: s.ID}
	}
	return w
}

// decodes reads a record into a value, and reports whether it could.
func decodes(s ledger.Stored, into any) bool {
	return s.Damage == nil && json.Unmarshal(s.Body, into) == nil
}

// savedBacklog is empty unless the memo is as it was written.
func savedBacklog(r Reader) backlog {
	digest, body, _ := bytes.Cut(r.Store.Memo(backlogMemo), []byte("\n"))
	if record.Digest(digest) != record.DigestOf(body) {
		return backlog{}
	}
	var b backlog
	if err := json.Unmarshal(body, &b); err != nil {
		return backlog{}
	}
	return b
}

func (b *backlog) save(r Reader) {
	// A record that cannot be read today may be restored from a backup.
	if slices.ContainsFunc(b.Open, func(w waiting) bool { return w.Thread == "" }) {
		return
	}
	body, _ := json.Marshal(b) // Strings and numbers always encode.
	r.Store.SaveMemo(backlogMemo, slices.Concat([]byte(record.DigestOf(body)), []byte("\n"), body))
	b.unsaved = 0
}
