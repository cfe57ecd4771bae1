package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
	"seconder/test/postgres"
)

// site is one of the places that a ledger can be in.
type site struct {
	// empty returns the path or the URL of a new database.
	empty func(testing.TB) string
	// project is empty for a clone's ledger.
	project string
}

func TestContract(t *testing.T) {
	file := func(t testing.TB) string { return filepath.Join(t.TempDir(), "seconder", "ledger.db") }
	t.Run("clone", func(t *testing.T) { contract(t, site{empty: file}) })
	t.Run("sqlite", func(t *testing.T) { contract(t, site{file, "shop"}) })
	t.Run("postgres", func(t *testing.T) { contract(t, site{postgres.Start(t).Database, "shop"}) })
}

func contract(t *testing.T, s site) {
	tests := map[string]func(*testing.T, site){
		"a record comes back as it was written":      testARecordComesBackAsItWasWritten,
		"find":                                       testFind,
		"texts":                                      testText,
		"a stale append stores nothing":              testAStaleAppendStoresNothing,
		"a bad record stores nothing":                testABadRecordStoresNothingAndIsNotCalledDamage,
		"an interrupted append is whole or absent":   testAnInterruptedAppendIsWholeOrAbsent,
		"goroutines share one ledger":                testGoroutinesShareOneLedger,
		"processes that start together lose nothing": testProcessesThatStartTogetherLoseNothing,
		"SQL cannot change what is stored":           testSQLCannotChangeWhatIsStored,
		"a newer format asks for an upgrade":         testANewerFormatAsksForAnUpgrade,
		"rows move with their keys":                  testRowsMoveWithTheirKeys,
		"a load is whole or absent":                  testALoadIsWholeOrAbsent,
	}
	if s.project != "" {
		tests["projects never see each other"] = testProjectsNeverSeeEachOther
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

// reach opens a ledger as a clone would, or with a project as a server would.
func reach(ctx context.Context, where, project string) (*ledger.Ledger, error) {
	if project == "" {
		return ledger.Open(ctx, where, ledger.Create)
	}
	db, err := ledger.Connect(ctx, where)
	if err != nil {
		return nil, err
	} else if err := db.Migrate(ctx, func() error { return nil }); err != nil {
		return nil, errors.Join(err, db.SQL.Close())
	}
	return db.Project(project, nil), nil
}

func (s site) open(t *testing.T, where string, entries ...ledger.Entry) *ledger.Ledger {
	t.Helper()
	l, err := reach(t.Context(), where, s.project)
	must(t, err)
	t.Cleanup(func() { l.Close() })
	must(t, l.Append(t.Context(), ledger.Guard{}, entries...))
	return l
}

func (s site) fresh(t *testing.T, entries ...ledger.Entry) *ledger.Ledger {
	t.Helper()
	return s.open(t, s.empty(t), entries...)
}

// execute runs SQL as the database's owner could.
func execute(t *testing.T, where, statement string) error {
	t.Helper()
	db, err := ledger.Connect(t.Context(), where)
	must(t, err)
	defer db.SQL.Close()
	_, err = db.SQL.ExecContext(t.Context(), statement)
	return err
}

func rowsOf(t *testing.T, l *ledger.Ledger) (all []record.Row) {
	t.Helper()
	must(t, l.Rows(t.Context(), func(row record.Row) error { all = append(all, row); return nil }))
	return all
}

func textsOf(t *testing.T, l *ledger.Ledger) (all string) {
	t.Helper()
	must(t, l.Texts(t.Context(), func(_ record.Digest, text string) error { all += text; return nil }))
	return all
}

func testSQLCannotChangeWhatIsStored(t *testing.T, s site) {
	where := s.empty(t)
	l := s.open(t, where, withTexts(entry("a"), "patch"))
	before, tables := rowsOf(t, l), map[string]string{"records": "body", "lookups": "seq", "lookup_copies": "seq", "texts": "content"}
	if s.project != "" {
		tables["filings"] = "keys"
	}
	for table, column := range tables {
		says(t, execute(t, where, fmt.Sprintf("UPDATE %s SET %s = '7'", table, column)), "append-only")
		says(t, execute(t, where, "DELETE FROM "+table), "append-only")
		if execute(t, where, "TRUNCATE "+table) == nil {
			t.Errorf("%s was truncated", table)
		}
	}
	if wantAll(t, l, "a"); !reflect.DeepEqual(rowsOf(t, l), before) || textsOf(t, l) != "patch" {
		t.Fatal("the ledger changed")
	}
}

func testANewerFormatAsksForAnUpgrade(t *testing.T, s site) {
	where := s.empty(t)
	s.open(t, where, entry("a"))
	must(t, execute(t, where, fmt.Sprintf("INSERT INTO goose_db_version (version_id, is_applied) VALUES (%d, TRUE)", ledger.Format+1)))
	_, err := reach(t.Context(), where, s.project)
	says(t, err, "newer", "upgrade seconder")
}

func testProjectsNeverSeeEachOther(t *testing.T, s site) {
	where, ctx := s.empty(t), t.Context()
	mine := []ledger.Entry{withTexts(entry("a", "x"), "mine"), entry("b", "y")}
	shop := s.open(t, where, mine...)
	bank := site{project: "bank"}.open(t, where, withTexts(entry("a", "y"), "theirs"), entry("c", "x", "z"), entry("d", "x"))
	for _, c := range [][2]string{
		{ids(shop.Find(ctx, 9, "x")), "a"},
		{ids(bank.Find(ctx, 9, "x")), "c d"},
		{ids(shop.Find(ctx, 9, "z", ledger.IDKey("c"))), ""},
		{textsOf(t, shop), "mine"},
		{textsOf(t, bank), "theirs"},
		{fmt.Sprint(shop.Head(ctx)), "2 <nil>"},
	} {
		if c[0] != c[1] {
			t.Errorf("found %q, want %q", c[0], c[1])
		}
	}
	_, err := shop.Text(ctx, record.DigestOf([]byte("theirs")))
	says(t, err, "missing")
	alone, _ := fresh(t, withTexts(entry("a", "x"), "mine"), entry("b", "y"))
	if got, want := rowsOf(t, shop), rowsOf(t, alone); !reflect.DeepEqual(got, want) {
		t.Errorf("beside another project its rows are %v, and alone %v", got, want)
	}
	must(t, shop.Append(ctx, ledger.Guard{Keys: []ledger.Key{"x"}, After: 2}, entry("d")))
}

func restore(ctx context.Context, b *ledger.Batch, rows []record.Row) error {
	for _, row := range rows {
		r, err := row.Decode()
		if err != nil {
			return err
		} else if err := b.Restore(ctx, r, row); err != nil {
			return err
		}
	}
	return nil
}

func testRowsMoveWithTheirKeys(t *testing.T, s site) {
	var entries []ledger.Entry
	for i := range 300 {
		entries = append(entries, entry(fmt.Sprint("r", i), ledger.Key(fmt.Sprint("thread ", i%149))))
	}
	ctx, rows := t.Context(), rowsOf(t, s.fresh(t, entries...))
	for _, project := range []string{"", "bank"} {
		to := s
		if to.project = project; project == "" {
			to.empty = func(t testing.TB) string { return filepath.Join(t.TempDir(), "ledger.db") }
		}
		l := to.fresh(t, entry("first"))
		must(t, l.Load(ctx, ledger.Guard{}, func(b *ledger.Batch) ([]ledger.Entry, error) { return nil, restore(ctx, b, rows) }))
		if got := ids(l.Find(ctx, math.MaxInt64, "thread 1")); got != "r1 r150 r299" || !reflect.DeepEqual(rowsOf(t, l)[1:], rows) {
			t.Errorf("in %q the thread is %q, or the rows differ", project, got)
		}
	}
}

func testALoadIsWholeOrAbsent(t *testing.T, s site) {
	l, ctx, broken := s.fresh(t, entry("a", "x")), t.Context(), errors.New("it broke off")
	load := func(guard ledger.Guard, end error) error {
		return l.Load(ctx, guard, func(b *ledger.Batch) ([]ledger.Entry, error) {
			return nil, errors.Join(b.Text(ctx, "patch"), b.Add(ctx, entry("b")), end)
		})
	}
	if failed, stale := load(ledger.Guard{}, broken), load(ledger.Guard{Keys: []ledger.Key{"x"}}, nil); !errors.Is(failed, broken) || !errors.Is(stale, ledger.ErrStale) {
		t.Fatalf("got %v and %v", failed, stale)
	}
	if wantAll(t, l, "a"); textsOf(t, l) != "" {
		t.Fatal("a text was stored")
	}
	must(t, load(ledger.Guard{}, nil))
	if wantAll(t, l, "a b"); textsOf(t, l) != "patch" {
		t.Fatal("the text was not stored")
	}
}
