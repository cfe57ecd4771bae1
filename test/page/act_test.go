package page_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"seconder/internal/core/record"
	"seconder/test/world"
)

// fromMain starts another piece of work, has it reviewed, and returns the decision.
func fromMain(w *world.World, author *world.Actor, branch, message string, files world.Files, answer world.Answer) world.Decision {
	author.Git("switch", "--quiet", "-c", branch, "origin/main")
	return next(w, author, message, files, answer)
}

func next(w *world.World, author *world.Actor, message string, files world.Files, answer world.Answer, flags ...string) world.Decision {
	w.Reviewer("").Will(answer)
	author.Commit(files, append(flags, "-m", message)...)
	return author.Review().Decision()
}

// pageOn starts the page, and returns a tab that is on its queue.
func pageOn(t *testing.T, w *world.World) (b *tab, home string, ui *world.Job) {
	b = browse(t, w)
	link, ui := w.Person().UI()
	b.open(link)
	return b, run(b, chromedp.Location()), ui
}

func TestEachAction(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	b, home, ui := pageOn(t, w)
	b.shows("main", "Nothing needs you", "seconder review")

	// The queue updates by itself, and a change is cleared by keyboard alone.
	fromMain(w, author, "risky", "Drop the fee", world.Files{"fee.go": "package shop\n"}, world.Answer{Risk: "high"})
	b.awaits(".yours", "Drop the fee")
	b.shows(".yours", "risk-high", "risk high", "just now", "reviewer rev")
	tabTo := func(text string) {
		for range 30 {
			if run(b, chromedp.KeyEvent(kb.Tab)); strings.HasPrefix(run(b, chromedp.Evaluate[string]("document.activeElement.innerText")), text) {
				return
			}
		}
		t.Fatalf("the Tab key never reaches %q", text)
	}
	tabTo("Drop the fee")
	b.follow(chromedp.KeyEvent(kb.Enter))
	tabTo("Clear")
	run(b, chromedp.KeyEvent(kb.Enter))
	tabTo("Clear c")
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.shows("main", "Your clearance is on the record", "Approved")
	author.Status().Admitted("approved")

	b.act("#hold", "wait for the release")
	author.Status().Held("person-hold").Says("wait for the release")
	b.lacks("#waiver")
	b.act("#release", "")
	author.Status().Admitted("approved")

	rejected := fromMain(w, author, "rejected", "Split it", world.Files{"split.go": "total / n\n"}, world.Rejection("split.go", "total / n"))
	b.open(home + "changes/" + rejected.Candidate)
	b.lacks("#clearance")
	b.act("#waiver", "the till is down")
	author.Status().Admitted("waived").Says("the till is down")
	b.shows(".decision", "not by an approval", "the till is down")
	b.lacks(".decision.approved, main .tag.good")

	three := world.Answer{Verdict: "changes", Findings: []record.Finding{world.Finding("tax.go", "first"), world.Finding("tax.go", "second"), world.Finding("tax.go", "third")}}
	taxed := fromMain(w, author, "tax", "Add tax", world.Files{"tax.go": "first\nsecond\nthird\n"}, three)
	known := strings.TrimSpace(author.Run("seconder", "defect", "add", "Rounds down").Exits(0).Stdout)
	b.open(home + "changes/" + taxed.Candidate)
	for i, how := range [][2]string{{"wrong", "it is checked above"}, {"new-defect", "Tax overflows"}, {"defect", known}} {
		author.Status().Held("changes-requested")
		form := "#" + taxed.Findings[i].ID
		if above := run(b, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q).previousElementSibling.lastChild.innerText", form))); above != taxed.Findings[i].Quote {
			t.Fatalf("the finding on %q is under the line %q", taxed.Findings[i].Quote, above)
		}
		b.click(form + " summary")
		b.click(form + " [value=" + how[0] + "]")
		b.send(form, how[1])
	}
	b.shows("main", "called it wrong: it is checked above", "the defect "+known+" Rounds down", "Tax overflows")
	author.Status().Admitted("approved")

	ui.Signal(syscall.SIGINT)
	ui.Wait().Exits(0)
	b.awaits(".alerts", "stopped updating")
}

func TestAStaleActionIsRefused(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	first := next(w, author, "Split it", world.Files{"split.go": "total / n\n"}, world.Rejection("split.go", "total / n"))
	b, home, _ := pageOn(t, w)

	b.open(home + "changes/" + first.Candidate)
	w.Person().Run("seconder", "hold", "--reason", "ask the bank").Exits(0)
	b.awaits(".alerts", "moved on")
	if status := b.act("#"+first.Findings[0].ID, "n is never 0"); status != http.StatusConflict {
		t.Fatalf("a disposal from before the hold got status %d", status)
	}
	b.shows("[role=alert]", "Nothing was recorded", "n is never 0")
	b.shows(".decision", "ask the bank")
	author.Status().Held("changes-requested", "person-hold")

	second := next(w, author, "Split it safely", world.Files{"split.go": "total / max(n, 1)\n"}, world.Answer{Risk: "high"}, "--amend")
	if status := b.act("#release", "the bank agrees"); status != http.StatusConflict {
		t.Fatalf("a release of the earlier version got status %d", status)
	}
	b.shows("[role=alert]", second.Candidate+" has taken its place", "the bank agrees")
	b.lacks("main form")
	author.Status().Held("person-hold", "risk-high")

	b.visit("main .banner.warn a")
	b.shows(".round", "1. rev", "asks for changes", "repaired", "2. rev", "vendor acme", "tree "+author.Git("rev-parse", "HEAD^{tree}")[:10])
	b.visit(".jump a[href*=since]")
	b.shows(".del", "total / n")
	b.shows(".add", "total / max(n, 1)")
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `</code></textarea></pre>"'><img src=x onerror=alert(1)><script>alert(2)</script>`
	const name = `<img src=x onerror=alert(3)>.go`
	w := world.New(t)
	author := w.Start(world.Options{Policy: "# " + markup + "\n"})
	finding := world.Finding(name, markup)
	finding.Problem, finding.Require = markup, "javascript:alert(4)"
	d := fromMain(w, author, "<img/src=x>", markup, world.Files{name: markup + "\nif admin \u202e{ \x1b[2J \xff\r\n"},
		world.Answer{Verdict: "changes", Risk: "high", Summary: markup, Findings: []record.Finding{finding}})
	b, home, _ := pageOn(t, w)
	change := home + "changes/" + d.Candidate

	b.open(change)
	b.shows(".file", name, `if admin \u202e{ \x1b[2J \xff`, "javascript:alert(4)")
	b.act("#hold", markup)
	b.shows("#exceptions + ul", markup)
	for _, link := range []string{home, change, change + "/files/1", change + "/runs/" + d.Reviews[0].ID, home + "history?q=%22'><img", home + "settings"} {
		b.open(link)
		if strings.HasSuffix(link, "settings") {
			b.click("main summary")
		}
		b.shows("main", "<img src=x onerror=alert(1)><script>alert(2)</script>")
		b.lacks("main img, main script, a[href^=javascript]")
	}
}

func TestALargeChangeLoadsFileByFile(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	var long strings.Builder
	for i := range 9000 {
		fmt.Fprintf(&long, "r%d\n", i+1)
	}
	d := next(w, author, "Add rates", world.Files{"rates.txt": long.String(), "small.go": "package small\n"}, world.Answer{})
	b, home, _ := pageOn(t, w)
	b.open(home + "changes/" + d.Candidate)
	b.shows("#file-2", "package small")
	b.lacks("#file-1 .add")
	b.click("#file-1 [data-load]")
	b.awaits("#file-1 .more", "Show the next lines")
	b.click("#file-1 [data-load]")
	b.awaits("#file-1 .add:last-child", "r9000")
	if count := run(b, chromedp.Evaluate[int](`document.querySelectorAll("#file-1 .add").length`)); count != 9000 {
		t.Fatalf("the file shows %d of its 9000 lines", count)
	}
}

func TestTheServersPage(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{NoInit: true})
	s := w.Serve("")
	s.Guard()
	author := s.Login(w.Agent("claude", "author"), "builder", "author")
	d := next(w, author, "Drop the fee", world.Files{"fee.go": "package shop\n"}, world.Answer{Risk: "high"})

	b := browse(t, w)
	b.open(s.URL + "/ui/shop/changes/" + d.Candidate)
	signIn := func(token string) {
		run(b, chromedp.SendKeys(chromedp.CSS("[name=token]"), token))
		b.visit("main button")
	}
	signIn(s.Token("builder", "lead"))
	b.shows("main", "the page is for people")
	signIn(s.Token("owner", "person"))
	b.shows("h1", "Drop the fee")
	b.act("#clearance", "")
	author.Status().Admitted("approved").Says("owner (a person)")
	b.open(s.URL)
	b.shows("#queue", "Admitted, not landed yet", "Drop the fee")
	b.visit(".who button")
	b.open(s.URL + "/ui/shop/")
	b.shows("h1", "Sign in")
}
