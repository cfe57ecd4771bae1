package team_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/desk/backup"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/sys/archive"
	"seconder/test/postgres"
	"seconder/test/world"
)

func imports(t *testing.T, by *world.Actor, args ...string) (done backup.Imported) {
	t.Helper()
	by.Run("seconder", append([]string{"import", "--json"}, args...)...).Exits(0).JSON(&done)
	return done
}

func loggedEvents(by *world.Actor) []report.Event {
	var log struct{ Events []report.Event }
	by.Run("seconder", "log", "--json", "-n", "0").Exits(0).JSON(&log)
	return log.Events
}

// shownAnywhere returns the evidence on a candidate, without what differs from place to place.
func shownAnywhere(by *world.Actor, candidate string) (e report.Evidence) {
	by.Run("seconder", "evidence", "--json", candidate).Exits(0).JSON(&e)
	e.Change.Checkout, e.WrittenAt = "", e.Versions[0].At
	return e
}

func exportedText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// forged writes an export anew as a server's, with a right checksum and perhaps other packs.
func forged(t *testing.T, path string, pack io.Reader) string {
	t.Helper()
	file, err := archive.Receive(strings.NewReader(exportedText(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var text bytes.Buffer
	out, err := archive.NewWriter(&text, archive.Server)
	err = errors.Join(err, file.Each(func(item archive.Item) error {
		if item.Type == archive.Record {
			return out.Record(item.Row)
		}
		return out.Content(item.Type, item.Content)
	}))
	if pack != nil {
		err = errors.Join(err, out.Content(archive.Pack, pack))
	}
	if err := errors.Join(err, out.Close(), os.WriteFile(path+".forged", text.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path + ".forged"
}

func cloneOf(w *world.World, name string) *world.Actor {
	w.Process().In(w.Root).Git("clone", "-q", w.Remote, name)
	return w.Process().In(w.Path(name))
}

func TestANewCloneDecidesAsTheExportedOneDid(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author, file := w.Start(world.Options{}), w.Path("shop.jsonl")
	w.Reviewer("rev").Will(world.Rejection("fee.go", "total / n"), world.Answer{})
	author.Commit(world.Files{"fee.go": "return total / n\n"})
	rejected := author.Review().Held("changes-requested").Decision().Candidate
	author.Commit(world.Files{"fee.go": "return share(total)\n"})
	approved := author.Review().Admitted("approved").Decision().Candidate
	author.Run("seconder", "export", file).Exits(0).Says("2 packs of a clone")
	whole := exportedText(t, file)

	second := cloneOf(w, "second")
	author.In(second.Dir).Run("seconder", "import", file).Exits(1).Says("only a person can import")
	for cause, text := range map[string]string{
		"cut off":  whole[:len(whole)/2],
		"checksum": strings.Replace(whole, `"outcome":"changes"`, `"outcome":"approve"`, 1),
		"newer":    strings.Replace(whole, `"format":2`, `"format":3`, 1),
	} {
		w.Write(w.Root, world.Files{"bad.jsonl": text})
		second.Run("seconder", "import", w.Path("bad.jsonl")).Exits(1).Says(cause)
	}
	if _, err := os.Stat(second.Dir + "/.git/seconder"); err == nil {
		t.Fatal("a refused file left something")
	}
	second.Stdin = "\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n")
	first := imports(t, second, "-")
	if again := imports(t, second, file); !first.Restored || again.Added != 0 || again.Present != first.Added {
		t.Fatalf("imported %+v, and then %+v", first, again)
	}
	// The commits were never pushed, so their objects can only have come with the file.
	for _, id := range []string{rejected, approved} {
		if got, want := shownAnywhere(second, id), shownAnywhere(author, id); !reflect.DeepEqual(got, want) {
			t.Errorf("restored, %s is %+v\nand was %+v", id, got.Shown, want.Shown)
		}
	}
	if _, lines, _ := strings.Cut(second.Run("seconder", "export").Exits(0).Stdout, "\n"); !strings.Contains(whole, lines[:strings.Index(lines, `{"type":"end"`)]) {
		t.Error("exported again, it differs")
	}

	for name, used := range map[string]bool{"set-up": false, "used": true} {
		clone := cloneOf(w, name)
		clone.Run("seconder", "init").Exits(0)
		if used {
			clone.Run("seconder", "defect", "add", "rounding").Exits(0)
			clone.Run("seconder", "import", "--restore", file).Exits(1).Says("has records already")
		}
		clone.Git("pull", "-q", w.Repo, "work")
		if imports(t, clone, file); used {
			clone.Status().Held("no-review")
			clone.Run("seconder", "show", approved).Exits(0).Says("admits nothing")
		} else {
			clone.Status().Admitted("approved")
		}
	}
}

func TestALaptopsRecordsAdmitNothingOnAServer(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	laptop, file := w.Start(world.Options{}), w.Path("laptop.jsonl")
	laptop.Commit(world.Files{"fee.go": "return share(total)\n"})
	approved := laptop.Review().Admitted("approved").Decision().Candidate
	laptop.Git("switch", "-qc", "urgent", "origin/main")
	laptop.Commit(world.Files{"tax.go": "package tax\n"})
	w.Person().Run("seconder", "waive", "--reason", "urgent \x1b[2J").Exits(0)
	w.Person().Run("seconder", "pause", "2h", "--reason", "outage").Exits(0)
	local := loggedEvents(laptop)

	s := w.Serve("", "--reviews", "0")
	s.Guard()
	token, secret := s.Token("first", "author"), s.Token("root", "admin")
	laptop.With("SECONDER_TOKEN="+token).Run("seconder", "login", s.URL).Exits(0)
	laptop.Run("seconder", "export", "--local", file).Exits(0)
	admin, before := w.Process().With("SECONDER_TOKEN="+secret), loggedEvents(laptop)

	laptop.With("SECONDER_TOKEN="+secret).Run("seconder", "import", file).Exits(1).Says("only a person")
	w.Process().Run("seconder", "import", file).Exits(1).Says("an admin's token")
	w.Process().With("SECONDER_TOKEN="+s.Token("owner", "person")).Run("seconder", "import", file).Exits(1).Says("scope admin")
	admin.Run("seconder", "import", "--restore", file).Exits(1).Says("a clone's export")
	admin.Run("seconder", "import", "--restore", forged(t, file, strings.NewReader("PACK"))).Exits(1).Says("git objects")
	whole := exportedText(t, file)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+ops.Import.Path("shop"), strings.NewReader(whole[:len(whole)-20]))
	request.Header.Set("Authorization", "Bearer "+secret)
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	var refusal ops.Problem
	if err := json.NewDecoder(answer.Body).Decode(&refusal); err != nil || !strings.Contains(refusal.Detail, "cut off") || len(loggedEvents(laptop)) != len(before) {
		t.Fatalf("a cut file gave %+v, %v, or a refused one was stored", refusal, err)
	}

	// That the file says it is a server's changes nothing.
	first := imports(t, admin, forged(t, file, nil))
	if again := imports(t, admin, file, "--server", s.URL, "--project", "shop"); first.Restored || first.Added == 0 || again.Added != 0 {
		t.Fatalf("imported %+v, and then %+v", first, again)
	}
	for i := range local {
		local[i].Imported = true
	}
	if got := loggedEvents(laptop); !reflect.DeepEqual(got, append(local, before...)) {
		t.Errorf("the log is %+v", got)
	}
	for _, branch := range []string{"urgent", "work"} {
		laptop.Git("switch", "-q", branch)
		if d := laptop.Status().Held("no-review").Decision(); d.Candidate != "" || len(d.Reviews) > 0 {
			t.Errorf("on %s the decision saw %+v", branch, d)
		}
	}
	if log := laptop.Run("seconder", "log").Says("imported   waiver").Says("imported   pause").Stdout; strings.Contains(log, "\x1b") {
		t.Errorf("the log has an escape: %q", log)
	}
	laptop.Run("seconder", "show", strings.ToUpper(approved), "--json").Exits(0).Says(`"admitted": false`).Says(`"imported": true`)
	laptop.Run("seconder", "evidence", approved).Exits(0).Says("admits nothing").Says("+return share(total)").Says("Reply of")
	w.Person().With("SECONDER_TOKEN="+s.Token("owner", "person")).Run("seconder", "waive", approved, "--reason", "x").Exits(1).Says("there is no candidate")
	laptop.Run("seconder", "show", "c00000000").Exits(1).Says("there is no candidate")

	// History stays history, even through a restore.
	laptop.Run("seconder", "export", file).Exits(0).Says("of a server")
	s.Admin("project", "add", "next", w.Remote)
	s.Admin("import", "--restore", "--project", "next", file)
	next := s.Admin("token", "create", "first", "--scope", "author", "--project", "next")
	w.Process().With("SECONDER_TOKEN="+next).Run("seconder", "login", s.URL).Exits(0)
	laptop.Status().Held("no-review")
	laptop.Run("seconder", "show", approved).Exits(0).Says("admits nothing")
}

func TestAServerMovesFromSQLiteToPostgreSQL(t *testing.T) {
	t.Parallel()
	database := postgres.Start(t).Database(t)
	w := world.New(t)
	claude, file := w.Start(world.Options{NoInit: true}), w.Path("server.jsonl")
	old := w.Serve("", "--reviews", "0")
	old.Guard()
	worker, author := old.Worker(), old.Login(claude, "first", "author")
	w.Reviewer("rev").Will(world.Answer{}, world.Rejection("tax.go", "total / n"), world.Answer{})
	work := func(branch, text string) {
		author.Git("switch", "-qc", branch, "origin/main")
		author.Commit(world.Files{branch + ".go": text})
	}
	work("fee", "package fee\n")
	author.Push().Exits(0)
	work("tax", "return total / n\n")
	rejected := author.Review().Held("changes-requested").Decision().Candidate
	worker.Kill()
	work("tip", "package tip\n")
	author.Review("--no-wait").Held("no-review")
	evidence, audit := shownAnywhere(author, rejected), author.Run("seconder", "audit").Exits(0).Says("1 approved").Stdout

	secret := old.Token("root", string(record.ScopeAdmin))
	operator := w.Process().In(w.Root)
	operator.With("SECONDER_TOKEN="+secret).Run("seconder", "export", file, "--server", old.URL, "--project", "shop").Exits(0).Says("3 packs")
	if direct := old.Admin("export", "--project", "shop"); strings.Count(direct, "\n")+1 != strings.Count(exportedText(t, file), "\n") || strings.Contains(direct, secret) {
		t.Error("the export at the database differs, or holds a token")
	}
	old.Kill()

	s := w.Serve(database)
	s.Guard()
	first := imports(t, operator.With("SECONDER_TOKEN="+s.Token("root", "admin")), file, "--restore", "--server", s.URL, "--project", "shop")
	if again := imports(t, operator, file, "--restore", "--database", database, "--project", "shop"); !first.Restored || again.Added != 0 {
		t.Fatalf("restored %+v, and then %+v", first, again)
	}
	// Nobody asks again for the review that was owed, and no client sends its commits.
	reader := s.Login(w.Process(), "second", "author")
	w.Until("the owed review", func() bool { return loggedEvents(reader)[0].Outcome == record.Approve })
	if got := shownAnywhere(reader, rejected); !reflect.DeepEqual(got, evidence) {
		t.Errorf("moved, it is %+v\nand was %+v", got.Shown, evidence.Shown)
	}
	if got := reader.Run("seconder", "audit").Exits(0).Stdout; got != audit {
		t.Errorf("the audit is %s\nand was %s", got, audit)
	}
	w.Process().In(author.Dir).With(author.Env[len(author.Env)-1], "SECONDER_TOKEN="+s.Token("first", "author")).Run("seconder", "login", s.URL).Exits(0)
	author.Status().Admitted("approved")
	author.Git("switch", "-q", "tax")
	author.Review().Held("changes-requested")
	w.Reviewer("rev").WasCalled(3)

	// A project in use takes no further restore, and a clone takes a server's export.
	reader.Run("seconder", "export", file).Exits(0)
	operator.Run("seconder", "import", file, "--restore", "--database", old.Database, "--project", "shop").Exits(1).Says("has a candidate already")
	clone := cloneOf(w, "offline")
	imports(t, clone, file)
	clone.Git("pull", "-q", author.Dir, "tip")
	clone.Status().Admitted("approved")
	clone.Run("seconder", "show", rejected).Says("total / n")
}
