package ledger_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// readAll returns the ids of a thread's records, after reading the text that they share.
func readAll(ctx context.Context, path string) (string, error) {
	l, err := ledger.Open(ctx, path, ledger.Read)
	if err != nil {
		return "", err
	}
	defer l.Close()
	head, err := l.Head(ctx)
	if err != nil {
		return "", err
	}
	found, err := l.Find(ctx, head, "thread")
	if err != nil && len(found) > 0 {
		return "some records came with an error", nil
	} else if err != nil {
		return "", err
	}
	text, err := l.Text(ctx, record.DigestOf([]byte("patch")))
	return ids(found, nil) + " " + text, err
}

func filled(t *testing.T, count int) (path string, content []byte) {
	t.Helper()
	var entries []ledger.Entry
	for i := range count {
		entries = append(entries, withTexts(entry(fmt.Sprint("r", i), "thread"), "patch"))
	}
	_, path = fresh(t, entries...)
	content, err := os.ReadFile(path)
	must(t, err)
	return path, content
}

func TestADamagedFileDoesNotOpenAndIsLeftAlone(t *testing.T) {
	_, whole := filled(t, 3)
	for name, content := range map[string][]byte{
		"no bytes": {}, "one byte": whole[:1], "only the header": whole[:100], "cut in half": whole[:len(whole)/2],
		"the last byte lost": whole[:len(whole)-1], "zeros": make([]byte, len(whole)), "text": []byte("not a database\n"),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "ledger.db")
			must(t, os.WriteFile(path, content, 0o644))
			for _, access := range []ledger.Access{ledger.Read, ledger.Write, ledger.Create} {
				_, err := ledger.Open(t.Context(), path, access)
				says(t, err, path, "damaged", "backup", "seconder init")
			}
			if now, _ := os.ReadFile(path); !bytes.Equal(now, content) {
				t.Fatal("the file was changed")
			}
		})
	}
}

func TestSomethingElseInItsPlaceIsNotAnAbsentLedger(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "folder"), 0o755))
	must(t, os.Symlink("nowhere", filepath.Join(dir, "link")))
	must(t, edit(t, filepath.Join(dir, "other"), "CREATE TABLE notes (text)"))
	for name, cause := range map[string]string{"folder": "not a file", "link": "not a file", "other": "damaged"} {
		_, err := ledger.Open(t.Context(), filepath.Join(dir, name), ledger.Read)
		says(t, err, name, cause, "seconder init")
	}
}

func TestDamageAnywhereNeverHidesARecord(t *testing.T) {
	for _, c := range []struct {
		name            string
		records, stride int
		damage          func(from []byte)
	}{
		{"a sector of zeros", 150, 512, func(from []byte) { clear(from[:512]) }},
		{"a flipped bit", 3, 1, func(from []byte) { from[0] ^= 1 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			path, whole := filled(t, c.records)
			want, err := readAll(t.Context(), path)
			must(t, err)
			for at := 0; at < len(whole); at += c.stride {
				const page = 4096
				if c.stride == 1 && at%page > 16 && (at < page || whole[at] == 0) {
					continue // The schema's text, or free space.
				}
				content := bytes.Clone(whole)
				c.damage(content[at:])
				must(t, os.WriteFile(path, content, 0o644))
				got, err := readAll(t.Context(), path)
				if errors.Is(err, ledger.ErrAbsent) || (err == nil && got != want) {
					t.Errorf("at byte %d: read %.60q, %v", at, got, err)
				}
			}
		})
	}
}

func TestAnEditedLedgerFailsToReadAndFailsItsCheck(t *testing.T) {
	for name, statements := range map[string]string{
		"a verdict":     "DROP TRIGGER records_never_change; UPDATE records SET body = replace(body, 'changes', 'approve')",
		"a kind":        "DROP TRIGGER records_never_change; UPDATE records SET kind = 'defect'",
		"a lost record": "DROP TRIGGER records_never_go; DELETE FROM records WHERE seq = 2",
		"a lost end":    "DROP TRIGGER records_never_go; DELETE FROM records WHERE seq = 3",
		"a lost key":    "DROP TRIGGER lookups_never_go; DELETE FROM lookups WHERE seq = 2 AND key > 0",
		"a text":        "DROP TRIGGER texts_never_change; UPDATE texts SET content = x'789c030000000001'",
	} {
		t.Run(name, func(t *testing.T) {
			path, _ := filled(t, 3)
			must(t, edit(t, path, statements))
			_, err := readAll(t.Context(), path)
			says(t, err, path, "damaged", "backup")
			l := open(t, path, ledger.Read)
			says(t, l.Check(t.Context()), path, "damaged", "backup")
			records := l.Rows(t.Context(), func(record.Row) error { return nil })
			says(t, errors.Join(records, l.Texts(t.Context(), func(record.Digest, string) error { return nil })), path, "damaged", "backup")
		})
	}
}

type veto struct{ record.Meta }

func (*veto) StoredAs() string { return "veto" }

func TestAnUnknownKindAsksForAnUpgrade(t *testing.T) {
	l, path := fresh(t, entry("a", "x"), ledger.Entry{Record: &veto{record.Meta{ID: "b"}}, Keys: []ledger.Key{"x"}})
	_, err := l.Find(t.Context(), math.MaxInt64, "x")
	if says(t, err, path, `"veto"`, "upgrade seconder"); strings.Contains(err.Error(), "damaged") {
		t.Fatal(err)
	}
	says(t, l.Check(t.Context()), "upgrade seconder")
	wantAll(t, l, "a")
}
