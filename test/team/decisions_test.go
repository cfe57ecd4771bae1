package team_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/server"
	"seconder/internal/sys/ledger"
	"seconder/test/world"
)

func succeeds(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// got returns a call's value, and fails the test on its error.
func got[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		succeeds(t, err)
		return value
	}
}

func TestARememberedDecisionIsTheFreshOne(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		ctx, w := t.Context(), world.New(t)
		author := w.Start(world.Options{NoInit: true})
		if database == "" {
			database = w.Path("server.db")
		}
		// One server only decides, so that it learns of each record from the database alone.
		open := func(cache string) *server.Server {
			server := got(server.Open(ctx, server.Options{Database: database, Cache: w.Path(cache), Log: slog.New(slog.DiscardHandler)}))(t)
			t.Cleanup(func() { server.Close() })
			return server
		}
		reader, writer := open("reader"), open("writer")
		got(writer.AddProject(ctx, ops.Project{Name: "shop", Upstream: w.Remote}))(t)
		token := ops.Token{Holder: "owner", Scope: record.ScopePerson, Project: "shop"}
		v := got(writer.Open(ctx, token, "shop"))(t)
		defer v.Close()
		change := func(line string) (record.Proposal, []byte) {
			author.Commit(world.Files{"pay.go": world.Pay + line}, "--amend", "-m", "change")
			p := record.Proposal{Target: "refs/heads/main", Head: author.Git("rev-parse", "HEAD"), Branch: "work"}
			pack := []byte(author.Sh("printf 'HEAD\\n^origin/main\\n' | git pack-objects -q --revs --stdout").Exits(0).Stdout)
			succeeds(t, v.SetTips(ctx, []*record.Proposal{&p}, true))
			succeeds(t, v.Receive(ctx, []*record.Proposal{&p}, pack))
			return p, pack
		}
		author.Commit(world.Files{}, "--allow-empty", "-m", "change")
		p, pack := change("var share = total / n\n")

		decide := func() (gate.Decision, error) {
			v, err := reader.Open(ctx, token, "shop")
			if err != nil {
				return gate.Decision{}, err
			}
			defer v.Close()
			aimed := p
			if err := v.SetTips(ctx, []*record.Proposal{&aimed}, false); err != nil {
				return gate.Decision{}, err
			}
			return v.Decide(ctx, aimed, pack)
		}
		last := ""
		// step has others decide while it writes, and afterwards.
		step := func(what string, write func()) {
			t.Helper()
			var others sync.WaitGroup
			defer others.Wait()
			others.Go(func() { _, _ = decide() })
			write()
			others.Wait()
			fresh := string(got(json.Marshal(got(v.Desk.Decide(ctx, p))(t)))(t))
			if fresh == last {
				t.Fatalf("%s left the decision as it was, so it tests nothing", what)
			}
			for range 3 {
				others.Go(func() {
					d, err := decide()
					if known, _ := json.Marshal(d); err != nil || string(known) != fresh {
						t.Errorf("after %s, the decision is\n%s (%v), and a fresh one\n%s", what, known, err, fresh)
					}
				})
			}
			last = fresh
		}
		submit := func(p record.Proposal) string { return got(v.Desk.Submit(ctx, v.Caller, p))(t).Assignment }
		answer := func(assignment, verdict string) {
			offer := desk.ClaimRequest{Assignment: assignment, Reviewers: []record.Reviewer{{Name: "rev"}}}
			task := got(v.Desk.Claim(ctx, offer))(t).Tasks[0]
			reply := fmt.Sprintf(`{"token": %q, "risk": "low", "risk_reason": "small", "summary": "read", "files_read": ["pay.go"], %s}`, task.Request.Token, verdict)
			got(v.Desk.Complete(ctx, task, record.Run{Reply: reply}))(t)
			got(v.Desk.Claim(ctx, offer))(t)
		}
		act := func(kind record.ExceptionKind) func() {
			return func() {
				a := desk.Act{Kind: kind, Proposal: p, Reason: "a reason"}
				a.Seen = got(v.Desk.Revision(ctx))(t)
				got(v.Desk.Act(ctx, v.Caller, a))(t)
			}
		}
		const rejection = `"verdict": "changes", "findings": [{"file": "pay.go", "line": 6, "quote": "total / n", "problem": "n can be 0", "require": "check it", "severity": "blocking"}]`

		var assignment string
		step("nothing", func() {})
		step("a submission", func() { assignment = submit(p) })
		step("a rejection", func() { answer(assignment, rejection) })
		step("a pause", func() { got(v.Desk.Pause(ctx, v.Caller, time.Hour, "an outage"))(t) })
		step("its end", func() { got(v.Desk.Resume(ctx, v.Caller))(t) })
		step("a disposal", func() {
			finding := got(decide())(t).Findings[0].ID
			got(v.Desk.Dispose(ctx, v.Caller, desk.Disposal{Proposal: p, Finding: finding, Wrong: "n is never 0"}))(t)
		})
		step("a hold", act(record.Hold))
		step("a release", act(record.Release))
		step("a new candidate's verdict", func() {
			next, _ := change("var share = total / n // rounded down\n")
			answer(submit(next), rejection)
		})
		step("a hold on the thread", act(record.Hold))
	})
}

// A hook names no branch, so only the submission ties its push to the branch's other thread.
func TestARememberedDecisionSeesTheThreadsThatASubmissionBrings(t *testing.T) {
	t.Parallel()
	ctx, w := t.Context(), world.New(t)
	author := w.Start(world.Options{NoInit: true})
	server := got(server.Open(ctx, server.Options{Database: w.Path("server.db"), Cache: w.Path("cache"), Log: slog.New(slog.DiscardHandler)}))(t)
	defer server.Close()
	got(server.AddProject(ctx, ops.Project{Name: "shop", Upstream: w.Remote}))(t)
	v := got(server.Open(ctx, ops.Token{Holder: "owner", Scope: record.ScopePerson, Project: "shop"}, "shop"))(t)
	defer v.Close()
	rewrite := func(files world.Files) record.Proposal {
		author.Git("reset", "-q", "--hard", "origin/main")
		author.Commit(files)
		p := record.Proposal{Target: "refs/heads/main", Head: author.Git("rev-parse", "HEAD"), Branch: "work"}
		pack := []byte(author.Sh("printf 'HEAD\\n^origin/main\\n' | git pack-objects -q --revs --stdout").Exits(0).Stdout)
		succeeds(t, v.SetTips(ctx, []*record.Proposal{&p}, true))
		succeeds(t, v.Receive(ctx, []*record.Proposal{&p}, pack))
		return p
	}
	got(v.Desk.Act(ctx, v.Caller, desk.Act{Kind: record.Hold, Proposal: rewrite(world.Files{"fee.go": "var fee = 1\n"}), Reason: "no fees"}))(t)
	got(v.Desk.Submit(ctx, v.Caller, rewrite(world.Files{"tax.go": "var tax = 1\n"})))(t)
	both := rewrite(world.Files{"fee.go": "var fee = 2\n", "tax.go": "var tax = 1\n"})
	push := both
	push.Owner, push.Branch = "hook", ""
	got(v.Decide(ctx, push, nil))(t)

	offer := desk.ClaimRequest{Assignment: got(v.Desk.Submit(ctx, v.Caller, both))(t).Assignment, Reviewers: []record.Reviewer{{Name: "rev"}}}
	task := got(v.Desk.Claim(ctx, offer))(t).Tasks[0]
	reply := fmt.Sprintf(`{"token": %q, "verdict": "approve", "risk": "low", "files_read": ["fee.go", "tax.go"]}`, task.Request.Token)
	got(v.Desk.Complete(ctx, task, record.Run{Reply: reply}))(t)
	fresh, known := got(v.Desk.Decide(ctx, push))(t), got(v.Decide(ctx, push, nil))(t)
	if !fresh.Holds(gate.PersonHold) || !known.Holds(gate.PersonHold) {
		t.Errorf("the push is %s, and by a fresh decision %s", known.State, fresh.State)
	}
}

func TestAMarkIsLostWithARestoredLedger(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		ctx := t.Context()
		if database == "" {
			database = t.TempDir() + "/server.db"
		}
		db := got(ledger.Connect(ctx, database))(t)
		defer db.SQL.Close()
		succeeds(t, db.Migrate(ctx, func() error { return nil }))
		write := func(book *ledger.Ledger, id string, key ledger.Key) {
			succeeds(t, book.Append(ctx, ledger.Guard{}, ledger.Entry{Record: &record.Defect{Meta: record.Meta{ID: id}}, Keys: []ledger.Key{key}}))
		}
		book, restored := db.Project("before", nil), db.Project("after", nil)
		write(book, "d1", "ours")
		mark := got(book.Position(ctx))(t)
		expect := func(book *ledger.Ledger, want bool, why string) {
			t.Helper()
			if _, quiet, err := book.UnchangedSince(ctx, mark, book.Watch("ours", "also ours")); err != nil || quiet != want {
				t.Fatalf("with %s, quiet is %v (%v)", why, quiet, err)
			}
		}
		expect(book, true, "no new record")
		write(book, "d2", "theirs")
		expect(book, true, "a record under another key")
		write(book, "d3", "also ours")
		expect(book, false, "a record under a watched key")
		write(restored, "d4", "theirs")
		expect(restored, false, "another record at the mark")
	})
}
