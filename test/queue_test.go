package test

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
	"seconder/internal/sys/ledger"
	"seconder/test/fill"
	"seconder/test/world"
)

// reading opens the world's clone anew, as each request does.
func reading[T any](t world.T, w *world.World, read func(context.Context, report.Reader) (T, error)) T {
	t.Helper()
	ctx := context.Background()
	space, err := workspace.Open(ctx, w.Repo, desk.Read)
	if err != nil {
		t.Fatalf("open the clone: %v", err)
	}
	defer space.Close()
	found, err := read(ctx, report.Reader{Store: space.Store, Ledger: space.Local.Ledger(), Current: space.Current})
	if err != nil {
		t.Fatalf("read the clone: %v", err)
	}
	return found
}

func rowsOf(t world.T, w *world.World, q *report.Queue) []report.Row { return reading(t, w, q.Rows) }

func historyOf(t world.T, w *world.World, query string, before int64, count int) []report.Entry {
	return reading(t, w, func(ctx context.Context, r report.Reader) ([]report.Entry, error) {
		return r.History(ctx, query, before, count)
	})
}

func listed(rows []report.Row) (ids []string) {
	for _, row := range rows {
		ids = append(ids, row.Candidate+row.Failure)
	}
	return ids
}

func TestAnOldChangeStaysInTheQueue(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{})
	past := fill.Clone(t, w, fill.Options{Reviews: 700, Open: 4})
	reading(t, w, func(ctx context.Context, r report.Reader) (bool, error) { return true, r.Ledger.Check(ctx) })
	w.Person().Run("seconder", "hold", past.Open[0], "--reason", "wait").Exits(0)
	w.Person().Run("seconder", "inbox").Says(past.Open[0])
	memo := filepath.Join(w.Repo, ".git/seconder/store.git/backlog.memo")
	saved, err := os.ReadFile(memo)
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{string(saved), "", strings.Replace(string(saved), `"open"`, `"oops"`, 1)} {
		if err := os.WriteFile(memo, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := listed(rowsOf(t, w, new(report.Queue))); !slices.Equal(got, past.Open) {
			t.Fatalf("want %v, got %v", past.Open, got)
		}
	}
}

func TestDamageFailsOnlyItsOwnRow(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	var ids []string
	for n := range 4 {
		author.Git("switch", "-qc", fmt.Sprint("work-", n), "origin/main")
		author.Commit(world.Files{fmt.Sprint("file", n): fmt.Sprintln("text", n)})
		ids = append(ids, author.Review().Decision().Candidate)
	}
	db, err := sql.Open("sqlite", filepath.Join(w.Repo, ".git/seconder/ledger.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, err = db.ExecContext(t.Context(), fmt.Sprintf(`DROP TRIGGER records_never_change; DROP TRIGGER records_never_go; UPDATE records SET body = 'x' WHERE id = '%s';
		UPDATE records SET checksum = 1 WHERE kind = 'review' AND body LIKE '%%%s%%'; DELETE FROM records WHERE id = '%s'`, ids[0], ids[1], ids[2]))
	if err != nil {
		t.Fatal(err)
	}
	rows, entries := rowsOf(t, w, new(report.Queue)), historyOf(t, w, "", 0, 9)
	if len(rows) != 4 || len(entries) != 4 || rows[3].State != gate.Approved || rows[0].Candidate != ids[0] {
		t.Fatalf("got %+v\nand %+v", rows, entries)
	}
	for i, row := range rows {
		if (row.Failure != "") != (i < 3) || (entries[3-i].Failure != "") != (i < 3) {
			t.Errorf("row %d is %+v, and its entry %+v", i, row, entries[3-i])
		}
	}
}

// The oracle is show, asked about every thread.
func TestAKeptQueueAgreesWithAFreshLook(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	fill.Clone(t, w, fill.Options{Reviews: 40})
	// Only the files at the top are checked out.
	author.Git("sparse-checkout", "set")
	kept, tips, branches := new(report.Queue), []string{author.Git("rev-parse", "origin/main~3"), author.Git("rev-parse", "origin/main")}, []string{}
	land := func(args ...string) {
		author.Git("switch", "-q", "--detach", "origin/main")
		author.Run("git", append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
		author.Git("reset", "-q", "--hard")
		author.Git("update-ref", "refs/remotes/origin/main", "HEAD")
		tips = append(tips, author.Git("rev-parse", "HEAD"))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 32 {
		n := random.IntN(1 << 20)
		switch kind := n % 8; {
		case kind < 3 || len(branches) == 0:
			name := fmt.Sprint("file", n/8%6)
			author.Git("switch", "-qC", name, "origin/main")
			author.Commit(world.Files{name: fmt.Sprintln("text", step)})
			w.Reviewer("").Will([]world.Answer{{}, {Risk: "high"}, world.Rejection(name, "text")}[step%3])
			author.Review()
			branches = append(branches, name)
		case kind == 3:
			land("merge", "--no-edit", branches[step%len(branches)])
		case kind == 4:
			land("cherry-pick", "-x", branches[step%len(branches)])
		case kind == 5:
			author.Git("update-ref", "refs/remotes/origin/main", tips[step%len(tips)])
		case kind == 6:
			if rows := rowsOf(t, w, kept); len(rows) > 0 {
				w.Person().Run("seconder", []string{"hold", "waive"}[step%2], rows[step%len(rows)].Candidate, "--reason", "because")
			}
		default:
			until := pause(t, w)
			rowsOf(t, w, kept)
			time.Sleep(time.Until(until))
		}
		rows := rowsOf(t, w, kept)
		if fresh := rowsOf(t, w, new(report.Queue)); !reflect.DeepEqual(rows, fresh) {
			t.Fatalf("step %d: kept %+v\nfresh %+v", step, rows, fresh)
		}
		if step%4 == 3 {
			agreesWithShow(t, w, rows)
		}
	}
}

// pause is shorter than a person can ask for.
func pause(t *testing.T, w *world.World) time.Time {
	book, err := ledger.Open(t.Context(), filepath.Join(w.Repo, ".git/seconder/ledger.db"), ledger.Write)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	now := time.Now()
	e := &record.Exception{Meta: record.Meta{ID: fmt.Sprint("x", now.UnixNano()), At: now}, Kind: record.Pause, By: record.Caller{Kind: record.CallerPerson}, Until: now.Add(time.Second / 2)}
	if err := book.Append(t.Context(), ledger.Guard{}, ledger.Entry{Record: e, Keys: []ledger.Key{"pause"}}); err != nil {
		t.Fatal(err)
	}
	return e.Until
}

func agreesWithShow(t *testing.T, w *world.World, rows []report.Row) {
	want := reading(t, w, func(ctx context.Context, r report.Reader) (states []string, err error) {
		found, err := r.Ledger.Find(ctx, 1<<62, ledger.KindKey(&record.Candidate{}))
		for _, c := range record.All[*record.Candidate](found) {
			if shown, err := r.Show(ctx, c); err != nil {
				return nil, err
			} else if !shown.Landed && shown.SupersededBy == "" {
				states = append(states, fmt.Sprint(c.ID, shown.State, shown.Reasons))
			}
		}
		return states, err
	})
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprint(row.Candidate, row.State, row.Reasons))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the queue has %q\nand show %q", got, want)
	}
}

func TestHistoryTakesWordsAsPlainText(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	w.Reviewer("").Will(world.Rejection("fee.go", "total / n"), world.Answer{Summary: "Sound & tidy"})
	author.Commit(world.Files{"fee.go": "return total / n\n"}, "-m", `Take 100% of <Größe> from C:\tmp "now"`)
	first := author.Review().Decision().Candidate
	author.Commit(world.Files{"fee.go": "return total\n"}, "--amend", "-m", "Take a_b ΟΔΟΣ")
	second := author.Review().Decision().Candidate
	w.Person().Run("seconder", "hold", second, "--reason", "Ask Legal's view").Exits(0)
	both := second + first
	for query, want := range map[string]string{"": both, " TAKE ": both, "fee.go claude work": both, "%": first, "_": second, "<GRÖßE>": first, `c:\tmp`: first,
		`"now"`: first, "οδος": second, "& approve take": second, "legal's hold": second, "changes 100%": first, "changes a_b": "", first: first,
		author.Git("rev-parse", "--short=7", "HEAD"): second,
		"thread": "", "u003c": "", "t_ke": ""} {
		var got string
		for _, e := range historyOf(t, w, query, 0, 9) {
			got += e.Candidate
		}
		if got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
	newest := historyOf(t, w, "take", 0, 1)
	older := historyOf(t, w, "take", newest[0].Seq, 9)
	if len(newest) != 1 || newest[0].Superseded || !slices.Equal(newest[0].Exceptions, []record.ExceptionKind{record.Hold}) ||
		len(older) != 1 || !older[0].Superseded || older[0].Outcome != record.Changes {
		t.Errorf("got %+v and then %+v", newest, older)
	}
}

func TestAQueueThatRanOutOfTimeGoesOn(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{})
	past, queue := fill.Clone(t, w, fill.Options{Reviews: 200, Open: 3}), new(report.Queue)
	for limit := time.Millisecond; ; limit += limit / 2 {
		rows := reading(t, w, func(ctx context.Context, r report.Reader) ([]report.Row, error) {
			ctx, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			rows, err := queue.Rows(ctx, r)
			if ctx.Err() != nil {
				return nil, nil
			}
			return rows, err
		})
		if got := listed(rows); slices.Equal(got, past.Open) {
			return
		} else if rows != nil || limit > world.Patience {
			t.Fatalf("want %v, got %v", past.Open, got)
		}
	}
}
