package ledger_test

import (
	"database/sql"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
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

func TestReplaceCannotChangeWhatIsStored(t *testing.T) {
	l, path := fresh(t, withTexts(entry("a"), "patch"))
	for _, statement := range []string{
		"REPLACE INTO records VALUES (1, 'b', 'local', 'review', 0, '{}', 0)",
		"REPLACE INTO records VALUES (2, 'a', 'local', 'review', 0, '{}', 0)",
	} {
		says(t, edit(t, path, statement), "append-only")
	}
	must(t, edit(t, path, "REPLACE INTO texts SELECT project, digest, '' FROM texts"))
	wantAll(t, l, "a")
	must(t, l.Check(t.Context()))
}
