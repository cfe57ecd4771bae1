package team_test

import (
	"database/sql"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"seconder/internal/desk"
	"seconder/test/world"
)

const (
	leaked     = "plum7tree4orchard9"
	leakedLine = `var motto = "` + leaked + `"`
	leakedFile = "package shop\n\n" + leakedLine + "\n\nfunc feeFor(order Order) int { return order.Total / 40 }\n"
)

func mendedFile() string {
	return strings.Replace(leakedFile, leakedLine, "var motto = lookUpMotto()", 1)
}

// leakRejection repeats the text in each place where a reviewer can.
func leakRejection() world.Answer {
	answer := world.Rejection("fee.go", `motto = "`+leaked)
	answer.Findings[0].Problem = "The motto " + leaked + " must not be published."
	answer.Summary = "It publishes " + leaked
	return answer
}

// leak has a change rejected for the text, which is in its message and summary too.
func leak(author *world.Actor) (candidate string) {
	author.Commit(world.Files{"fee.go": leakedFile}, "-m", "Add a fee\n\nIt uses "+leaked)
	return author.Review("--summary", "Uses "+leaked).Held("changes-requested").Decision().Candidate
}

func forget(person *world.Actor, candidate string) (forgot desk.Forgot) {
	person.Run("seconder", "forget", "--json", candidate).Exits(0).JSON(&forgot)
	return forgot
}

func stateOf(w *world.World) []string {
	return []string{filepath.Join(w.Repo, ".git", "seconder"), filepath.Join(w.Home, ".cache")}
}

func wantNoTrace(t *testing.T, w *world.World, paths ...string) {
	t.Helper()
	if files := w.Traces(leaked, paths...); len(files) > 0 {
		t.Errorf("the text is still in %q", files)
	}
}

// collect removes from the author's repository all that no branch has.
func collect(author *world.Actor) {
	author.Git("reflog", "expire", "--expire=now", "--all")
	author.Git("gc", "-q", "--prune=now")
}

func wantReadable(t *testing.T, by *world.Actor, candidate string) {
	t.Helper()
	for _, command := range []string{"show " + candidate, "show --patch " + candidate, "show --json " + candidate,
		"evidence " + candidate, "evidence --json " + candidate, "log", "stats", "audit"} {
		if said := by.Sh("seconder " + command).Exits(0).Says("forgotten").Output(); strings.Contains(said, leaked) {
			t.Errorf("%s prints the text:\n%s", command, said)
		}
	}
	by.Run("seconder", "inbox").Exits(0)
}

func TestForgetErasesAllCopiesAndKeepsTheDecisions(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author, person := w.Start(world.Options{}), w.Person()
	w.Reviewer("rev").Will(leakRejection(), world.Answer{Summary: "It no longer has " + leaked})
	rejected := leak(author)
	author.Commit(world.Files{"fee.go": mendedFile()}, "--amend", "-m", "Add a fee")
	approved := author.Review().Admitted("approved").Decision().Candidate
	if found := w.Traces(leaked, stateOf(w)...); len(found) < 2 {
		t.Fatalf("the search finds the text only in %q", found)
	}

	author.Run("seconder", "forget", rejected).Exits(1).Says("only a person")
	person.Run("seconder", "forget", "c00000000").Exits(1).Says("there is no candidate")
	doubter := w.Person()
	doubter.Answer = "n"
	doubter.Run("seconder", "forget", rejected).Exits(1)
	author.Run("seconder", "show", "--patch", rejected).Says(leaked)

	for range 2 {
		sharers := forget(person, rejected).Sharers
		if len(sharers) != 1 || sharers[0].Candidate != approved || sharers[0].Quoted || sharers[0].Commits {
			t.Errorf("got the sharers %+v", sharers)
		}
	}
	wantNoTrace(t, w, stateOf(w)...)
	if log := author.Run("seconder", "log").Output(); strings.Count(log, " forget ") != 1 {
		t.Errorf("want one order in the log:\n%s", log)
	}
	link, _ := person.UI()
	visitor := w.Visitor()
	visitor.Get(link)
	for range 2 {
		wantReadable(t, author, rejected)
		page := visitor.Get("/ui/shop/changes/" + rejected).HTML
		if !strings.Contains(page, "This change was forgotten") || strings.Contains(page, leaked) {
			t.Errorf("the page is\n%s", page)
		}
		collect(author)
	}
	author.Run("seconder", "evidence", approved).Exits(0).Says("lookUpMotto")
	person.Run("seconder", "doctor").Says("every record can be read").Says("forgotten: " + rejected)

	file := w.Path("shop.jsonl")
	author.Run("seconder", "export", file).Exits(0)
	wantNoTrace(t, w, file)
	restored := cloneOf(w, "restored")
	imports(t, restored, file)
	restored.Run("seconder", "show", rejected).Exits(0).Says("forgotten")

	forget(person, approved)
	author.Status().Admitted("approved")
	author.Push().Exits(0)
	author.Run("seconder", "audit").Exits(0).Says("1 approved")
	w.Reviewer("rev").WasCalled(2)
}

func TestAForgottenFindingHoldsItsLineUntilThatIsGone(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	w.Reviewer("rev").Will(leakRejection(), world.Answer{})
	rejected := leak(author)
	forget(w.Person(), rejected)
	author.Review().Held("changes-requested")
	w.Person().Run("seconder", "inbox").Says(rejected).Says("forgotten")
	wantNoTrace(t, w, stateOf(w)...)

	author.Git("switch", "-q", "-c", "other", "origin/main")
	author.Git("branch", "-D", "work")
	collect(author)
	stranger := w.Agent("codex", "stranger")
	stranger.Commit(world.Files{"fee.go": "package fees\n\n  " + leakedLine + " // as before\n"})
	stranger.Status().Held("finding-stands")
	stranger.Commit(world.Files{"fee.go": mendedFile()}, "--amend", "--no-edit")
	stranger.Review().Admitted("approved")
}

func TestForgetNamesTheCandidateThatStandsOnItsCommits(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	w.Reviewer("rev").Will(leakRejection(), world.Answer{})
	rejected := leak(author)
	author.Commit(world.Files{"fee.go": mendedFile()})
	later := author.Review().Decision().Candidate
	w.Person().Run("seconder", "forget", rejected).Exits(0).Says("seconder forget " + later + "  # has its commits")
	author.Git("reset", "-q", "--hard", "origin/main")
	collect(author)
	author.Run("seconder", "show", later).Exits(0).Says("Reviews")

	if sharers := forget(w.Person(), later).Sharers; len(sharers) > 0 {
		t.Errorf("got the sharers %+v", sharers)
	}
	wantNoTrace(t, w, stateOf(w)...)
}

func TestForgetErasesUncommittedWorkAndItsImportedCopy(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author, file := w.Start(world.Options{}), w.Path("before.jsonl")
	w.Write(w.Repo, world.Files{".env": "MOTTO=" + leaked + "\n"})
	candidate := author.Review("--dirty").Admitted("approved").Decision().Candidate
	author.Run("seconder", "export", file).Exits(0)
	for range 2 {
		forget(w.Person(), candidate)
		wantNoTrace(t, w, stateOf(w)...)
		wantReadable(t, author, candidate)
		author.Status("--dirty").Admitted("approved")
		imports(t, w.Process(), file)
	}
}

func TestForgetRefusesWhileAReviewRuns(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	w.Reviewer("rev").Will(world.Answer{Sleep: time.Minute})
	author.Commit(world.Files{"fee.go": leakedFile})
	candidate := author.Review("--no-wait").Decision().Candidate
	w.Person().Run("seconder", "forget", candidate).Exits(1).Says("is under way")
}

func TestAKilledForgetLosesNoDecisionAndCanBeFinished(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	w.Reviewer("rev").Will(leakRejection())
	rejected := leak(author)
	state, saved := stateOf(w)[0], w.Path("saved")
	if err := os.CopyFS(saved, os.DirFS(state)); err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	forget(w.Person(), rejected)
	whole := time.Since(began)
	for range 12 {
		if err := os.RemoveAll(state); err != nil {
			t.Fatal(err)
		}
		if err := os.CopyFS(state, os.DirFS(saved)); err != nil {
			t.Fatal(err)
		}
		job := w.Person().Start("seconder", "forget", rejected)
		time.Sleep(rand.N(whole))
		job.Signal(syscall.SIGKILL)
		job.Wait()
		author.Status().Held("changes-requested")
		forget(w.Person(), rejected)
		wantNoTrace(t, w, state)
		author.Status().Held("changes-requested")
	}
}

func TestAServerForgets(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		w := world.New(t)
		claude := w.Start(world.Options{NoInit: true})
		caches := []string{w.Path("server-cache"), w.Path("worker-cache"), filepath.Join(w.Home, ".cache")}
		s := w.Serve(database, "--reviews", "0", "--cache", caches[0])
		s.Guard()
		worker := s.Worker("--cache", caches[1])
		author := s.Login(claude, "first", "author")
		w.Reviewer("rev").Will(leakRejection(), world.Answer{})
		rejected := leak(author)
		author.Git("branch", "leaky")
		author.Commit(world.Files{"fee.go": mendedFile()}, "--amend", "-m", "Add a fee")
		author.Review().Admitted("approved")
		author.Status("leaky").Held().Says(leaked)
		if !databaseHolds(t, w, s.Database) {
			t.Fatal("the search does not find the text")
		}

		person := w.Person().In(author.Dir).With(author.Env[len(author.Env)-1])
		person.With("SECONDER_TOKEN="+s.Token("first", "author")).Run("seconder", "forget", rejected).Exits(1).Says("author token cannot")
		if forgot := forget(person.With("SECONDER_TOKEN="+s.Token("owner", "person")), rejected); forgot.Postgres != (database != "") {
			t.Errorf("got %+v", forgot)
		}
		if databaseHolds(t, w, s.Database) {
			t.Error("the database still has the text")
		}
		wantReadable(t, author, rejected)
		author.Status("leaky").Held().Says("(forgotten)")

		// A worker that starts with an old cache erases it, and one with none can still fill it.
		worker.Kill()
		s.Worker("--cache", caches[1])
		w.Until("the worker's cache to be erased", func() bool { return len(w.Traces(leaked, caches...)) == 0 })
		s.Kill()
		s.Restart("--cache", w.Path("new-cache"))
		author.Push().Exits(0)
	})
}

// databaseHolds searches a SQLite file, or the files of each of PostgreSQL's tables and indexes but its own.
func databaseHolds(t *testing.T, w *world.World, database string) bool {
	t.Helper()
	if !strings.HasPrefix(database, "postgres") {
		files, _ := filepath.Glob(database + "*")
		return len(w.Traces(leaked, files...)) > 0
	}
	db, err := sql.Open("pgx", database)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), "CHECKPOINT"); err != nil {
		t.Fatal(err)
	}
	var content []byte
	err = db.QueryRowContext(t.Context(), `SELECT string_agg(pg_read_binary_file(pg_relation_filepath(oid)), '') FROM pg_class
		WHERE oid >= 16384 AND pg_relation_filepath(oid) IS NOT NULL`).Scan(&content)
	if err != nil {
		t.Fatal(err)
	}
	return world.Holds(content, leaked)
}
