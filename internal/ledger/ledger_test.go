package ledger_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/ledger"
	"seconder/internal/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("want an error that says %q, got %v", word, err)
		}
	}
}

func open(t *testing.T, path string, access ledger.Access) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(t.Context(), path, access)
	must(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func fresh(t *testing.T, entries ...ledger.Entry) (*ledger.Ledger, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "seconder", "ledger.db")
	l := open(t, path, ledger.Create)
	must(t, l.Append(t.Context(), ledger.Guard{}, entries...))
	return l, path
}

func entry(id string, keys ...ledger.Key) ledger.Entry {
	return ledger.Entry{Record: &record.Review{Meta: record.Meta{ID: id}, Outcome: record.Changes}, Keys: keys}
}

func withTexts(e ledger.Entry, texts ...string) ledger.Entry {
	e.Texts = texts
	return e
}

// ids joins the ids of what a read found, or gives its error.
func ids(found record.Set, err error) string {
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, r := range found {
		names = append(names, r.Header().ID)
	}
	return strings.Join(names, " ")
}

func wantAll(t *testing.T, l *ledger.Ledger, want string) {
	t.Helper()
	if got := ids(l.Find(t.Context(), math.MaxInt64, ledger.KindKey(&record.Review{}))); got != want {
		t.Fatalf("the ledger holds %q, want %q", got, want)
	}
}

// edit runs SQL on the file, as someone with the sqlite3 shell would.
func edit(t *testing.T, path, statements string) error {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statements)
	return err
}

func TestOnlyCreateMakesALedger(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "ledger.db")
	for _, access := range []ledger.Access{ledger.Read, ledger.Write} {
		if _, err := ledger.Open(t.Context(), path, access); !errors.Is(err, ledger.ErrAbsent) {
			t.Fatalf("access %d: %v", access, err)
		}
	}
	must(t, open(t, path, ledger.Create).Append(t.Context(), ledger.Guard{}, entry("a")))
	wantAll(t, open(t, path, ledger.Create), "a")
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Fatalf("the folder holds %v", files)
	}
	says(t, open(t, path, ledger.Read).Append(t.Context(), ledger.Guard{}, entry("b")), "only for reading")
}

func TestAnyPathWorks(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"ledger.db", "a/ledger.db", "b c/50%20?mode=ro#é/ledger.db"} {
		must(t, open(t, path, ledger.Create).Append(t.Context(), ledger.Guard{}, entry("a")))
		wantAll(t, open(t, path, ledger.Read), "a")
	}
}

func TestARecordComesBackAsItWasWritten(t *testing.T) {
	c := &record.Candidate{Meta: record.Meta{ID: "c'1", At: time.Unix(1700000000, 5).UTC()}, Message: "'); DROP TABLE records; --\x00\x1b[2J",
		Span: record.Span{Files: []record.File{{Path: "caf\xe9.go"}}}}
	_, path := fresh(t, entry("a"), ledger.Entry{Record: c, Keys: []ledger.Key{"') OR 1=1 --"}})
	for _, key := range []ledger.Key{"') OR 1=1 --", ledger.IDKey(c.ID), ledger.KindKey(c)} {
		found, err := open(t, path, ledger.Read).Find(t.Context(), 2, key)
		if err != nil || c.Seq != 2 || !reflect.DeepEqual(found, record.Set{c}) {
			t.Errorf("under %q: %s", key, ids(found, err))
		}
	}
}

func TestFind(t *testing.T) {
	var many []ledger.Key
	for i := range 40000 {
		many = append(many, ledger.Key(fmt.Sprint("path ", i)))
	}
	l, _ := fresh(t, entry("a", "x", "x"), entry("b", "y"), entry("c", "x", "y"), entry("d", many...))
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

func TestAStaleAppendStoresNothing(t *testing.T) {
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
			l, _ := fresh(t, entry("a", "x"), entry("b", "y"))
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

func TestABadRecordStoresNothingAndIsNotCalledDamage(t *testing.T) {
	l, _ := fresh(t)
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

func TestAnInterruptedAppendIsWholeOrAbsent(t *testing.T) {
	l, _ := fresh(t)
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

func TestSQLCannotChangeWhatIsStored(t *testing.T) {
	l, path := fresh(t, withTexts(entry("a"), "patch"))
	for _, statement := range []string{
		"UPDATE records SET body = '{}'", "DELETE FROM records",
		"REPLACE INTO records VALUES (1, 'b', 'local', 'review', 0, '{}', 0)",
		"REPLACE INTO records VALUES (2, 'a', 'local', 'review', 0, '{}', 0)",
		"UPDATE lookups SET seq = seq + 1", "DELETE FROM lookups", "DELETE FROM lookup_copies",
		"UPDATE texts SET content = ''", "DELETE FROM texts",
	} {
		if err := edit(t, path, statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: %v", statement, err)
		}
	}
	must(t, edit(t, path, "REPLACE INTO texts SELECT project, digest, '' FROM texts"))
	wantAll(t, l, "a")
	must(t, l.Check(t.Context()))
}

func TestText(t *testing.T) {
	texts := []string{"", "a\r\n\x00\xff", strings.Repeat("+ line\n", 1<<18)}
	l, _ := fresh(t, withTexts(entry("a"), texts...), withTexts(entry("b"), slices.Repeat(texts, 2)...))
	for i, want := range texts {
		if got, err := l.Text(t.Context(), record.DigestOf([]byte(want))); err != nil || got != want {
			t.Errorf("text %d: %d bytes, %v", i, len(got), err)
		}
	}
	if got, err := l.Text(t.Context(), ""); got != "" || err != nil {
		t.Errorf("no digest gave %q, %v", got, err)
	}
	_, err := l.Text(t.Context(), "0123")
	says(t, err, "text 0123 is missing", "backup")
}
