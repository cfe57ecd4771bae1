package page_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/test/world"
)

// visitorOf starts the page as a person, and returns a visitor who is on its queue.
func visitorOf(t *testing.T, w *world.World, person *world.Actor) (v *world.Visitor, home string) {
	t.Helper()
	link, _ := person.UI()
	v = w.Visitor()
	expect(t, v.Get(link), http.StatusOK, "Needs you")
	return v, v.At.String()
}

// lineAbove returns the kind, the numbers and the text of the line that a finding is under, or nothing.
func lineAbove(p world.Page, finding string) string {
	row := `<div class="(\w+)"><i>(\d*)</i><i>(\d*)</i><code[^>]*>([^<]*)</code></div>\s*<aside [^>]*id="` + finding + `"`
	if found := regexp.MustCompile(row).FindStringSubmatch(p.HTML); found != nil {
		return strings.Join(strings.Fields(strings.Join(found[1:], " ")), " ")
	}
	return ""
}

func TestAFindingIsUnderItsOwnLine(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	far := "top\nreturn nil\n" + strings.Repeat("filler\n", 60) + "return nil\n"
	author := w.Start(world.Options{Files: world.Files{"far.go": far, "gone.go": "keep\ncheck(a)\nend\n", "both.go": "one\ntwo\n"}})
	wanted := map[string]string{
		"return nil":                      "",
		"check(a)":                        "del 2 check(a)",
		"}\nleak()":                       "add 3 }",
		"@@ -0,0 +1,2 @@\n+dos\n+windows": "add 1 dos",
		"-two\n+three":                    "del 2 two",
		"call(first, second)":             "add 1 call(first,",
	}
	findings := []record.Finding{world.Finding("far.go", "return nil"), world.Finding("gone.go", "check(a)"), world.Finding("new.go", "}\nleak()"),
		world.Finding("crlf.go", "@@ -0,0 +1,2 @@\n+dos\n+windows"), world.Finding("both.go", "-two\n+three"), world.Finding("wrap.go", "call(first, second)")}
	findings[0].Line = 63
	files := world.Files{"far.go": "first\n" + far[len("top\n"):], "gone.go": "keep\nend\n", "new.go": "}\nfine()\n}\nleak()\n", "crlf.go": "dos\r\nwindows\r\n",
		"both.go": "one\nthree\n", "wrap.go": "call(first,\n\tsecond)\n"}
	d := next(w, author, "Edit", files, world.Answer{Verdict: "changes", Findings: findings})
	v, home := visitorOf(t, w, w.Person())
	check := func(d world.Decision) {
		t.Helper()
		page := expect(t, v.Get(home+"changes/"+d.Candidate), http.StatusOK, "gone.go:2 (removed)", "<mark>  63  return nil</mark>", "<pre>}\nleak()</pre>")
		if len(d.Findings) != len(wanted) {
			t.Fatalf("the findings are %+v", d.Findings)
		}
		for _, f := range d.Findings {
			if got := lineAbove(page, f.ID); got != wanted[f.Quote] {
				t.Errorf("the finding on %q is under %q, and not %q", f.Quote, got, wanted[f.Quote])
			}
		}
	}
	check(d)
	author.Git("mv", "new.go", "renamed.go")
	check(next(w, author, "Edit", world.Files{"other.go": "other\n"}, world.Answer{}, "--amend"))
}

func TestOverrulingIsNoApproval(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	unsure := next(w, author, "Guess", world.Files{"guess.go": "guess\n"}, world.Answer{Verdict: "unsure"})
	v, home := visitorOf(t, w, w.Person())
	overrule := func(d world.Decision, fields ...string) {
		t.Helper()
		link := home + "changes/" + d.Candidate
		page := expect(t, v.Post(link, expect(t, v.Get(link), http.StatusOK, `value="`+fields[1]+`"`).Form(fields...)), http.StatusOK, "a person overruled the reviewer")
		if author.Status().Admitted("approved"); strings.Contains(page.HTML, "decision approved") {
			t.Fatalf("it looks approved:\n%s", page.HTML)
		}
	}
	overrule(unsure, "act", "clearance")

	// A person can make an agent's disposal final.
	rejected := fromMain(w, author, "split", "Split it", world.Files{"split.go": "total / n\n"}, world.Rejection("split.go", "total / n"))
	author.Run("seconder", "dispose", rejected.Findings[0].ID, "--wrong", "n is never 0").Exits(0, 3)
	overrule(rejected, "act", "wrong", "finding", rejected.Findings[0].ID, "reason", "so it is")
}

func TestAClearanceCoversOnlyThePathsOnTheScreen(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{Policy: "risk: {person_paths: [a.go]}\n"})
	d := next(w, author, "Add both", world.Files{"a.go": "alpha\n", "b.go": "beta\n"}, world.Answer{})
	v, home := visitorOf(t, w, w.Person())
	link := home + "changes/" + d.Candidate
	form := expect(t, v.Get(link), http.StatusOK, "person-path").Form("act", "clearance")
	w.Upstream(world.Files{".seconder.yml": "risk: {person_paths: [a.go, b.go]}\n"})
	author.Git("fetch", "--quiet")
	expect(t, v.Post(link, form), http.StatusConflict, "moved on")
	author.Status().Held("person-path")
}

func TestThePageInOddClones(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{})
	const odd = "my..shop #1 100%? é"
	w.Process().In(w.Root).Git("clone", "--quiet", "remote.git", odd)
	person, author := w.Person().In(w.Path(odd)), w.Agent("claude", "author").In(w.Path(odd))
	person.Run("seconder", "init").Exits(0)
	v, home := visitorOf(t, w, person)
	everyPage := func(more ...string) {
		t.Helper()
		for _, page := range append(more, "", "history", "history?q=fee", "stats", "settings", "pulse") {
			expect(t, v.Get(home+page), http.StatusOK)
		}
	}
	everyPage()

	author.Git("worktree", "add", "--quiet", "-b", "fee", w.Path("tree"))
	d := next(w, author.In(w.Path("tree")), "Drop the fee", world.Files{"fee.go": "package shop\n"}, world.Answer{Risk: "high"})
	link, _ := w.Person().In(w.Path("tree")).UI(d.Candidate)
	v = w.Visitor()
	expect(t, v.Get(link), http.StatusOK, "The decision")
	home, _, _ = strings.Cut(v.At.String(), "changes/")
	author.In(w.Path(odd)).Git("worktree", "remove", w.Path("tree"))
	if err := os.Rename(w.Remote, w.Path("away.git")); err != nil {
		t.Fatal(err)
	}
	change := "changes/" + d.Candidate
	everyPage(change)
	expect(t, v.Post(home+change, v.Get(home+change).Form("act", "clearance")), http.StatusOK, "Approved, and cleared by a person")
}

func TestAPersonSeesWhatCouldNotBeRead(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	prose := next(w, author, "Split it", world.Files{"split.go": "total / n\n"}, world.Answer{Raw: new("Token {token}. It panics <b>at zero</b>.")})
	misquoted := fromMain(w, author, "tax", "Tax it", world.Files{"tax.go": "rate * 2\n"}, world.Rejection("tax.go", "an invented quote"))
	v, home := visitorOf(t, w, w.Person())
	expect(t, v.Get(home+"changes/"+prose.Candidate), http.StatusOK, "<pre>Token (token). It panics &lt;b&gt;at zero&lt;/b&gt;.</pre>")
	expect(t, v.Get(home+"changes/"+misquoted.Candidate), http.StatusOK, "Dropped, as its quote", "<pre>an invented quote</pre>")
}
