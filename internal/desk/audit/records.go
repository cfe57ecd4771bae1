package audit

import (
	"context"
	"slices"
	"sort"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// stored is the ledger at one moment, without the records that bear on no decision.
type stored struct {
	*ledger.Ledger
	head    int64
	records record.Set
	target  *record.Target
	// terms are the records of the target since a person last named another.
	terms  []*record.Target
	pauses []*record.Exception
}

func readStored(ctx context.Context, l *ledger.Ledger) (*stored, error) {
	if l == nil {
		return nil, ErrNoRecord
	}
	head, err := l.Head(ctx)
	if err != nil {
		return nil, err
	}
	kinds := keys.Kinds(
		&record.Target{}, &record.Candidate{}, &record.Assignment{}, &record.Review{}, &record.Exception{}, &record.Disposal{},
	)
	records, err := l.Find(ctx, head, kinds...)
	if err != nil {
		return nil, err
	}
	s := &stored{Ledger: l, head: head, records: records}
	for _, t := range record.All[*record.Target](s.records) {
		if s.target != nil && (t.Remote != s.target.Remote || t.Branch != s.target.Branch) {
			s.terms = nil
		}
		s.target = t
		s.terms = append(s.terms, t)
	}
	if s.target == nil {
		return nil, ErrNoRecord
	}
	// A restored ledger's terms are stored after that of the project that took them in.
	slices.SortStableFunc(s.terms, func(x, y *record.Target) int { return x.At.Compare(y.At) })
	s.pauses = slices.DeleteFunc(record.All[*record.Exception](s.records), func(e *record.Exception) bool {
		return e.Kind != record.Pause
	})
	return s, nil
}

// baseline returns the earliest baseline that the tip has. There are several if it moved up before the first push.
func (s *stored) baseline(ctx context.Context, store *git.Store, tip string) (string, error) {
	for _, t := range s.terms {
		if t.Baseline == s.target.Baseline {
			break
		}
		held, err := store.IsAncestor(ctx, t.Baseline, tip)
		if err != nil {
			return "", err
		}
		if held {
			return t.Baseline, nil
		}
	}
	return s.target.Baseline, nil
}

// proposal returns what a record says of where the target stood, if anything.
func (s *stored) proposal(r record.Record) (record.Proposal, bool) {
	current := r.Header().Seq > s.terms[0].Seq
	switch r := r.(type) {
	case *record.Candidate:
		return r.Proposal, current
	case *record.Assignment:
		return r.Proposal, current
	}
	return record.Proposal{}, false
}

// before returns the sequence number that the ledger had reached at a time.
func (s *stored) before(t time.Time) int64 {
	i := sort.Search(len(s.records), func(i int) bool { return !s.records[i].Header().At.Before(t) })
	if i < len(s.records) {
		return s.records[i].Header().Seq - 1
	}
	return s.head
}
