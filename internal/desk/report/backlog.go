package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"seconder/internal/core/record"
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
	outline
	// Unlanded is a tip whose history is known to lack it.
	Unlanded string `json:"unlanded,omitempty"`
}

// outline is the fields of a stored candidate that come before its files.
type outline struct {
	ID       string `json:"id"`
	Thread   string `json:"thread"`
	Proposal struct {
		Target  string          `json:"target"`
		Tip     string          `json:"tip"`
		Trunk   string          `json:"trunk"`
		Rewrite *record.Rewrite `json:"rewrite,omitempty"`
	} `json:"proposal"`
	Head     string `json:"head"`
	BaseTree string `json:"base_tree"`
	Tree     string `json:"tree"`
}

// The backlog is saved beside the store's objects, once that spares the next process this many threads.
const backlogMemo, worthSaving = "backlog", 16

// update brings the backlog up to the ledger's end and the present tips. If time runs out, the next goes on from there.
func (b *backlog) update(ctx context.Context, r Reader) error {
	next := *b
	if next.Mark.Seq == 0 {
		next = savedBacklog(r)
	}
	mark, tips, valid, err := next.check(ctx, r)
	if err != nil {
		return err
	} else if !valid {
		next = backlog{}
	}
	if !next.Partial {
		if tips.from = next.Tips; mark == next.Mark && maps.Equal(tips.now, next.Tips) {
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
	*b = backlog{Mark: mark, Tips: tips.now, Open: open, Partial: ctx.Err() != nil, unsaved: next.unsaved + len(latest) - len(open) + tips.searches}
	if b.unsaved >= worthSaving || next.Partial {
		b.save(r)
	}
	return ctx.Err()
}

// check finds where the ledger and the tips stand, and whether both have only grown.
func (b *backlog) check(ctx context.Context, r Reader) (mark ledger.Position, tips *landings, valid bool, err error) {
	tips = &landings{Reader: r, now: map[string]string{}, lines: map[string]*mainline{}}
	if mark, err = r.Ledger.Position(ctx); err != nil || b.Mark.Seq == 0 {
		return mark, tips, false, err
	}
	if valid = mark == b.Mark; mark.Seq > b.Mark.Seq {
		_, valid, err = r.Ledger.UnchangedSince(ctx, b.Mark, nil)
	}
	for target, was := range b.Tips {
		if tip := tips.of(ctx, target); valid && tip != was {
			valid, _ = r.Store.IsAncestor(ctx, was, tip) // A tip that is gone is no ancestor.
		}
	}
	return mark, tips, valid, err
}

// readOn returns the open threads with those that have a new candidate, less those that have a record of landing.
func (b *backlog) readOn(ctx context.Context, r Reader, upTo int64) (open []waiting, err error) {
	seen, landed := map[string]bool{}, map[string]bool{}
	add := func(w waiting) {
		if landed[w.ID] {
			b.unsaved++
		} else if !seen[w.Thread] {
			open = append(open, w)
		}
		seen[w.Thread] = w.Thread != ""
	}
	keys := []ledger.Key{ledger.KindKey(&record.Candidate{}), ledger.KindKey(&record.Landed{})}
	err = r.Ledger.Scan(ctx, b.Mark.Seq, upTo, keys, func(s ledger.Stored) bool {
		if l := new(record.Landed); s.Kind != l.StoredAs() {
			add(waitingOf(s))
		} else if s.Damage == nil && json.Unmarshal(s.Body, l) == nil {
			landed[l.Candidate] = true
		}
		return true
	})
	for _, w := range slices.Backward(b.Open) {
		add(w)
	}
	slices.Reverse(open)
	return open, err
}

func waitingOf(s ledger.Stored) waiting {
	w, body := waiting{Seq: s.Seq}, s.Body
	// A string cannot hold a bare quote, so this finds the field. What follows is most of the record.
	if front, _, found := bytes.Cut(body, []byte(`,"files":`)); found {
		body = append(slices.Clip(front), '}')
	}
	if cmp.Or(s.Damage, json.Unmarshal(body, &w.outline)) != nil {
		w.outline = outline{ID: s.ID}
	}
	return w
}

// savedBacklog is empty unless the memo is as it was written.
func savedBacklog(r Reader) (b backlog) {
	digest, body, _ := bytes.Cut(r.Store.Memo(backlogMemo), []byte("\n"))
	if record.Digest(digest) != record.DigestOf(body) || json.Unmarshal(body, &b) != nil {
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
