package page_test

import (
	"database/sql"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"seconder/test/postgres"
	"seconder/test/world"
)

func expect(t *testing.T, p world.Page, status int, texts ...string) world.Page {
	t.Helper()
	for _, text := range append(texts, "") {
		if p.Status != status || !strings.Contains(p.HTML, text) {
			t.Fatalf("wanted status %d and %q, got %d:\n%s", status, text, p.Status, p.HTML)
		}
	}
	if policy := p.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Fatalf("the content security policy is %q", policy)
	}
	return p
}

func TestOnlyAPersonStartsThePage(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	author.Run("seconder", "ui").Exits(1).Says("only a person")
	w.Process().Run("seconder", "ui").Exits(1).Says("only a person")
	w.Person().Run("seconder", "ui", "c123").Exits(1).Says("there is no candidate")
	doubtful := w.Person()
	doubtful.Answer = "n"
	doubtful.Run("seconder", "ui").Exits(1).Says("nothing was done")
}

func TestOnlyTheLinksBrowserActs(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	d := next(w, author, "Drop the fee", world.Files{"fee.go": "package shop\n"}, world.Answer{Risk: "high"})
	link, _ := w.Person().UI(d.Candidate)
	if !strings.HasPrefix(link, "http://127.0.0.1:") {
		t.Fatalf("the page is at %s", link)
	}
	person, other := w.Visitor(), w.Visitor()
	expect(t, other.Get(strings.Replace(link, "key=", "key=A", 1)), http.StatusUnauthorized, "not the one")
	expect(t, other.Get(link, "Host", "rebound.example"), http.StatusMisdirectedRequest)
	expect(t, other.Head(link), http.StatusOK)
	expect(t, person.Get(link), http.StatusOK, "Drop the fee")
	// The browser that seconder opened may be given the printed link too.
	form := expect(t, person.Get(link), http.StatusOK, "Drop the fee", "risk-high").Form("act", "clearance")
	change := person.At.String()
	expect(t, other.Get(link), http.StatusUnauthorized, "works once")
	for _, path := range []string{change, change + "/files/1", change + "/stamp", "/ui/shop/", "/ui/shop/pulse", "/ui/shop/history", "/ui/shop/stats", "/ui/shop/settings"} {
		expect(t, other.Get(path), http.StatusUnauthorized)
		expect(t, other.Get(path, "Cookie", "seconder-"+person.At.Port()+"="), http.StatusUnauthorized)
	}

	expect(t, other.Post(change, form), http.StatusUnauthorized)
	expect(t, person.Post(change, form, "Sec-Fetch-Site", "same-site"), http.StatusForbidden)
	expect(t, person.Post(change, form, "Origin", "http://127.0.0.1:3000"), http.StatusForbidden)
	expect(t, person.Post(change, form, "Host", "rebound.example"), http.StatusMisdirectedRequest)
	expect(t, person.Post(change, url.Values{"act": form["act"], "stamp": form["stamp"]}), http.StatusForbidden)
	expect(t, person.Post(change, url.Values{"act": form["act"], "key": form["key"]}), http.StatusConflict)
	expect(t, person.Get(change+"?"+form.Encode()), http.StatusOK)
	for _, act := range []string{"waiver", "hold", "pause", "wrong", ""} {
		expect(t, person.Post(change, url.Values{"act": {act}, "reason": {" \r\n"}, "key": form["key"], "stamp": form["stamp"]}), http.StatusUnprocessableEntity, "Nothing was recorded")
	}
	expect(t, person.Post(change, url.Values{"act": {"pause"}, "reason": {"why not"}, "key": form["key"], "stamp": form["stamp"]}), http.StatusUnprocessableEntity)
	author.Status().Held("risk-high")

	// The target's policy changes with no record, and brings a reason that the person has not seen.
	w.Upstream(world.Files{".seconder.yml": "risk: {person_paths: [fee.go]}\n"})
	author.Git("fetch", "--quiet")
	form = expect(t, person.Post(change, form), http.StatusConflict, "person-path").Form("act", "clearance")
	expect(t, person.Post(change, form), http.StatusOK, "Your clearance is on the record")
	expect(t, person.Post(change, form), http.StatusConflict)
	author.Status().Admitted("approved")

	form = person.Get(change).Form("act", "hold", "reason", "too late")
	author.Rebase()
	author.Push().Exits(0)
	expect(t, person.Post(change, form), http.StatusConflict, "it has landed")
}

func TestTheServerNeedsAPersonsToken(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{NoInit: true})
	s := w.Serve(postgres.Start(t).Database(t), "--url", "http://gate.example")
	s.Guard()
	author := s.Login(w.Agent("claude", "author"), "builder", "author")
	d := next(w, author, "Drop 100% of the fee", world.Files{"fee.go": "package shop\n"}, world.Answer{Risk: "high"})
	v, change := w.Visitor(), "/ui/shop/changes/"+d.Candidate
	expect(t, v.Get(s.URL+change), http.StatusUnauthorized, "Sign in")
	expect(t, v.Get(change, "Host", "gate.example"), http.StatusUnauthorized)
	expect(t, v.Get(change, "Host", "rebound.example"), http.StatusMisdirectedRequest, "--url")
	for _, scope := range []string{"author", "reviewer", "lead", "hook", "admin"} {
		token := s.Token("a-"+scope, scope)
		expect(t, v.Post("/sign-in", url.Values{"token": {token}}), http.StatusUnauthorized, "for people")
		expect(t, v.Get(change, "Cookie", "seconder.shop="+token), http.StatusUnauthorized)
	}

	token := s.Token("owner", "person")
	expect(t, v.Get("/ui/other/", "Cookie", "seconder.other="+token), http.StatusUnauthorized, "another project")
	expect(t, v.Post("/sign-in", url.Values{"token": {token}}, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden)
	expect(t, v.Post("/sign-in", url.Values{"token": {token + "\n"}, "next": {"//elsewhere.example/"}}), http.StatusOK, "Needs you", d.Candidate)
	expect(t, v.Post("/sign-in", url.Values{"token": {token}, "next": {"/ui/shop/sign-out"}}), http.StatusOK, "Needs you")
	expect(t, v.Get("history?q=100%25"), http.StatusOK, d.Candidate)
	expect(t, v.Get("history?q=1_0"), http.StatusOK, "No change matches")
	form := expect(t, v.Get(change), http.StatusOK).Form("act", "clearance")

	var listed struct{ Tokens []struct{ ID, Holder string } }
	w.Process().Run("seconder", "token", "list", "--json", "--database", s.Database).Exits(0).JSON(&listed)
	for _, token := range listed.Tokens {
		if token.Holder == "owner" {
			s.Admin("token", "revoke", token.ID)
		}
	}
	expect(t, v.Post(change, form), http.StatusUnauthorized, "revoked")
	author.Status().Held("risk-high")
}

func TestWhatCannotBeReadIsShownAsThat(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	prose := "Looks good to me!"
	garbled := fromMain(w, author, "garbled", "Add a fee", world.Files{"fee.go": "package fee\n"}, world.Answer{Raw: &prose})
	damaged := fromMain(w, author, "damaged", "Add tax", world.Files{"tax.go": "package tax\n"}, world.Answer{Summary: "sound"})
	link, _ := w.Person().UI()
	v := w.Visitor()
	v.Get(link)
	run := "/ui/shop/changes/" + garbled.Candidate + "/runs/" + garbled.Reviews[0].ID
	expect(t, v.Get("/ui/shop/changes/"+garbled.Candidate), http.StatusOK, "no verdict: unparsed", "review-failed")
	expect(t, v.Get(run), http.StatusOK, prose, "package fee")

	db, err := sql.Open("sqlite", "file:"+filepath.Join(w.Repo, ".git/seconder/ledger.db")+"?_pragma=busy_timeout(60000)")
	if err == nil {
		defer db.Close()
		_, err = db.Exec(`DROP TRIGGER records_never_change; DROP TRIGGER texts_never_go; DELETE FROM texts;
			UPDATE records SET body = replace(body, 'sound', 'bound') WHERE kind = 'review'`)
	}
	if err != nil {
		t.Fatal(err)
	}
	expect(t, v.Get(run), http.StatusOK, "This cannot be read", "is missing")
	if p := expect(t, v.Get("/ui/shop/changes/"+damaged.Candidate), http.StatusInternalServerError, "admits nothing"); strings.Contains(p.HTML, "<form") {
		t.Fatal("a change that cannot be read has actions")
	}
	link, _ = w.Person().UI()
	expect(t, v.Get(link), http.StatusOK, "cannot be read", damaged.Candidate, garbled.Candidate)
}

func TestCommitRoundsAndRebases(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{Policy: "gate: {commit: true}\n"})
	w.Reviewer("").Will(world.Rejection("split.go", "total / n"), world.Answer{Risk: "high"})
	for _, text := range []string{"total / n\n", "total / max(n, 1)\n"} {
		author.Stage(world.Files{"split.go": text})
		author.Run("git", "commit", "-m", "Split the bill").Fails()
	}
	var log struct{ Events []struct{ Candidate string } }
	author.Run("seconder", "log", "--json").JSON(&log)
	link, _ := w.Person().UI(log.Events[0].Candidate)
	v := w.Visitor()
	form := expect(t, v.Get(link), http.StatusOK, "1. rev", "2. rev", "asks for changes", "since the last round", "one commit").Form("act", "clearance")
	expect(t, v.Post(v.At.Path, form), http.StatusOK, "Your clearance")
	author.Run("git", "commit", "-m", "Split the bill").Exits(0)

	// What the target gained is no part of what the author changed since.
	w.Upstream(world.Files{"other.go": "package other\n", ".seconder.yml": "mode: enforce\n"})
	author.Rebase()
	later := next(w, author, "Split the bill", world.Files{"split.go": "total / max(n, 1)\nround up\n"}, world.Answer{}, "--amend")
	since := "/ui/shop/changes/" + later.Candidate + "/since/" + log.Events[0].Candidate
	expect(t, v.Get("/ui/shop/changes/"+later.Candidate), http.StatusOK, since+`">Changes since the last approval`)
	if p := expect(t, v.Get(since), http.StatusOK, "round up", "+1<"); strings.Contains(p.HTML, "other.go") {
		t.Fatalf("the target's own file is shown as the author's:\n%s", p.HTML)
	}
}
