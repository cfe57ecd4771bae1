package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

func testARecordComesBackAsItWasWritten(t *testing.T, s site) {
	c := &record.Candidate{Meta: record.Meta{ID: "c'1", At: time.Unix(1700000000, 5).UTC()}, Message: "'); DROP TABLE records; --\x00\x1b[2J",
		Span: record.Span{Files: []record.File{{Path: "caf\xe9.go"}}}}
	l := s.fresh(t, entry("a"), ledger.Entry{Record: c, Keys: []ledger.Key{"') OR 1=1 --"}})
	for _, key := range []ledger.Key{"') OR 1=1 --", ledger.IDKey(c.ID), ledger.KindKey(c)} {
		found, err := l.Find(t.Context(), 2, key)
		if err != nil || c.Seq != 2 || !reflect.DeepEqual(found, record.Set{c}) {
			t.Errorf("under %q: %s", key, ids(found, err))
		}
	}
}

func testFind(t *testing.T, s site) {
	var many []ledger.Key
	for i := range 40000 {
		many = append(many, ledger.Key(fmt.Sprint("path ", i)))
	}
	l := s.fresh(t, entry("a", "x", "x"), entry("b", "y"), entry("c", "x", "y"), entry("d", many...))
	ctx := t.Context()
	for _, c := range [][2]string{
		{ids(l.Find(ctx, 4, "x")), "a c"},
		{ids(l.Find(ctx, 4, "y", "x", "y")), "a b c"},
		{ids(l.Find(ctx, 2, "x", "y")), "a b"},
		{ids(l.Find(ctx, 4, many...)), "d"},
		{ids(l.Find(ctx, 4, "z")), ""},
		{ids(l.Find(ctx, 4)), ""},
		{ids(l.Newest(ctx, 4, 2, "x", "y")), "b c"},
		{ids(l.Newest(ctx, 2, 1, "x")), "a"},
	} {
		if c[0] != c[1] {
			t.Errorf("found %q, want %q", c[0], c[1])
		}
	}
	if head, err := l.Head(ctx); head != 4 {
		t.Errorf("the head is %d, %v", head, err)
	}
}

func testAStaleAppendStoresNothing(t *testing.T, s site) {
	for name, c := range map[string]struct {
		guard ledger.Guard
		id    string
		want  error
	}{
		"a watched key is unchanged": {ledger.Guard{Keys: []ledger.Key{"x"}, After: 1}, "d", nil},
		"a watched key has news":     {ledger.Guard{Keys: []ledger.Key{"x", "y"}, After: 1}, "d", ledger.ErrStale},
		"the news was read":          {ledger.Guard{Keys: []ledger.Key{"y"}, After: 2}, "d", nil},
		"an id is taken":             {ledger.Guard{After: 2}, "a", ledger.ErrStale},
		"an id was drawn twice":      {ledger.Guard{}, "c", ledger.ErrStale},
	} {
		t.Run(name, func(t *testing.T) {
			l := s.fresh(t, entry("a", "x"), entry("b", "y"))
			first := entry("c")
			if err := l.Append(t.Context(), c.guard, first, entry(c.id)); !errors.Is(err, c.want) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			want, seq := "a b", int64(0)
			if c.want == nil {
				want, seq = "a b c d", 3
			}
			wantAll(t, l, want)
			if got := first.Record.Header().Seq; got != seq {
				t.Fatalf("the sequence number is %d, want %d", got, seq)
			}
		})
	}
}

func testABadRecordStoresNothingAndIsNotCalledDamage(t *testing.T, s site) {
	l := s.fresh(t)
	for _, bad := range []record.Record{&record.Review{}, &record.Review{Meta: record.Meta{ID: "b"}, Usage: record.Usage{CostUSD: math.NaN()}}} {
		err := l.Append(t.Context(), ledger.Guard{}, entry("a"), ledger.Entry{Record: bad})
		if says(t, err, "cannot store a review"); strings.Contains(err.Error(), "damaged") {
			t.Fatal(err)
		}
		wantAll(t, l, "")
	}
}

// interrupting is a review that ends its caller's context on the nth look at it.
type interrupting struct {
	record.Review
	left   int
	cancel func()
}

func (r *interrupting) Header() *record.Meta {
	if r.left--; r.left == 0 {
		r.cancel()
	}
	return &r.Meta
}

func testAnInterruptedAppendIsWholeOrAbsent(t *testing.T, s site) {
	l := s.fresh(t)
	var stored []string
	for n := 1; n < 10; n++ {
		ctx, cancel := context.WithCancel(t.Context())
		a, b := fmt.Sprint("a", n), fmt.Sprint("b", n)
		err := l.Append(ctx, ledger.Guard{}, entry(a), ledger.Entry{Record: &interrupting{record.Review{Meta: record.Meta{ID: b}}, n, cancel}})
		if cancel(); err == nil {
			stored = append(stored, a, b)
		} else if !errors.Is(err, context.Canceled) {
			t.Fatalf("look %d: %v", n, err)
		}
		wantAll(t, l, strings.Join(stored, " "))
	}
}

func testText(t *testing.T, s site) {
	texts := []string{"", "a\r\n\x00\xff", strings.Repeat("+ line\n", 1<<18)}
	l := s.fresh(t, withTexts(entry("a"), texts...), withTexts(entry("b"), slices.Repeat(texts, 2)...))
	for i, want := range texts {
		if got, err := l.Text(t.Context(), record.DigestOf([]byte(want))); err != nil || got != want {
			t.Errorf("text %d: %d bytes, %v", i, len(got), err)
		}
	}
	if got, err := l.Text(t.Context(), ""); got != "" || err != nil {
		t.Errorf("no digest gave %q, %v", got, err)
	}
	_, err := l.Text(t.Context(), "0123")
	says(t, err, "text 0123 is missing", "nothing is admitted")
}

func testGoroutinesShareOneLedger(t *testing.T, s site) {
	l := s.fresh(t)
	var group sync.WaitGroup
	for i := range turns {
		group.Go(func() {
			id := fmt.Sprint("r", i)
			err := l.Append(t.Context(), ledger.Guard{}, entry(id))
			if got := ids(l.Find(t.Context(), turns, ledger.IDKey(id))); got != id {
				t.Errorf("stored %s (%v), and found %q", id, err, got)
			}
		})
	}
	group.Wait()
}
