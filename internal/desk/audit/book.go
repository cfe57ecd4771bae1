package audit

import (
	"context"
	"slices"
	"sort"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// book is the ledger at one moment, without the records that bear on no decision.
type book struct {
	*ledger.Ledger
	head    int64
	records record.Set
	target  *record.Target
	// terms are the records of the target since a person last named another.
	terms  []*record.Target
	pauses []*record.Exception
}

func readBook(ctx context.Context, l *ledger.Ledger) (b *book, err error) {
	if l == nil {
		return nil, ErrNoRecord
	}
	b = &book{Ledger: l}
	if b.head, err = l.Head(ctx); err != nil {
		return nil, err
	}
	var keys []ledger.Key
	for _, kind := range []record.Record{&record.Target{}, &record.Candidate{}, &record.Assignment{}, &record.Review{}, &record.Exception{}, &record.Disposal{}} {
		keys = append(keys, ledger.KindKey(kind))
	}
	if b.records, err = l.Find(ctx, b.head, keys...); err != nil {
		return nil, err
	}
	for _, t := range record.All[*record.Target](b.records) {
		if b.target != nil && (t.Remote != b.target.Remote || t.Branch != b.target.Branch) {
			b.terms = nil
		}
		b.target, b.terms = t, append(b.terms, t)
	}
	if b.target == nil {
		return nil, ErrNoRecord
	}
	// A restored ledger's terms are stored after that of the project that took them in.
	slices.SortStableFunc(b.terms, func(x, y *record.Target) int { return x.At.Compare(y.At) })
	b.pauses = slices.DeleteFunc(record.All[*record.Exception](b.records), func(e *record.Exception) bool { return e.Kind != record.Pause })
	return b, nil
}

// baseline returns the earliest that the tip has. There are several if it moved up before the first push.
func (b *book) baseline(ctx context.Context, store *git.Store, tip string) (string, error) {
	for _, t := range b.terms {
		if t.Baseline == b.target.Baseline {
			break
		}
		if held, err := store.IsAncestor(ctx, t.Baseline, tip); held || err != nil {
			return t.Baseline, err
		}
	}
	return b.target.Baseline, nil
}

// proposal returns what a record says of where the target stood, if anything.
func (b *book) proposal(r record.Record) (record.Proposal, bool) {
	current := r.Header().Seq > b.terms[0].Seq
	switch r := r.(type) {
	case *record.Candidate:
		return r.Proposal, current
	case *record.Assignment:
		return r.Proposal, current
	}
	return record.Proposal{}, false
}

// before returns the sequence number that the ledger had reached at a time.
func (b *book) before(t time.Time) int64 {
	if i := sort.Search(len(b.records), func(i int) bool { return !b.records[i].Header().At.Before(t) }); i < len(b.records) {
		return b.records[i].Header().Seq - 1
	}
	return b.head
}
