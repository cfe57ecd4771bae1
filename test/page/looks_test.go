package page_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"seconder/internal/core/record"
	"seconder/test/world"
)

const refund = `package billing

import "errors"

// Refund returns part of a payment to the card that made it.
func Refund(p *Payment, cents int64) error {
	if cents <= 0 {
		return errors.New("a refund must be above zero")
	}
	p.Refunded += cents
	return gateway.Credit(p.Card, cents)
}
`

// TestEveryPageFits also saves a picture of each to the folder SECONDER_TEST_SCREENSHOTS, if that is set.
func TestEveryPageFits(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.AddReviewer("scripted", "acme")
	author := w.Start(world.Options{Policy: "risk:\n  person_paths: ['*.sql']\n"})
	b, home, _ := pageOn(t, w)
	look := func(name, link string) {
		for _, width := range []int64{390, 1280} {
			run(b, chromedp.EmulateViewport(width, 800))
			if link != "" {
				b.open(link)
			}
			if wide := run(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")); wide > width {
				t.Errorf("%s is %d pixels wide on a screen of %d", name, wide, width)
			}
			b.save(fmt.Sprint(name, "-", width))
		}
	}
	look("empty", home)

	long := strings.Repeat("a_very_long_name_", 12)
	waived := fromMain(w, author, "long", "Rename "+long, world.Files{"deep/" + long + ".go": long + long + "\n"}, world.Answer{Fault: "exit"})
	w.Person().Run("seconder", "waive", "--reason", "the reviewer is down, and this only renames").Exits(0)
	fromMain(w, author, "index", "Index orders by customer", world.Files{"db/042_orders.sql": "CREATE INDEX ON orders (customer);\n"}, world.Answer{Summary: "The index matches the new query."})
	fromMain(w, author, "retry", "Retry failed webhooks", world.Files{"hooks/retry.go": "for { send() }\n"}, world.Rejection("hooks/retry.go", "for { send() }"))
	overdraw := record.Finding{File: "billing/refund.go", Line: 10, Quote: "p.Refunded += cents", Severity: record.Blocking,
		Problem: "Nothing compares the sum of refunds with the payment, so a customer can get back more than they paid.", Require: "Refuse a refund that takes Refunded above Amount."}
	first := fromMain(w, author, "refunds", "Allow partial refunds", world.Files{"billing/refund.go": refund},
		world.Answer{Verdict: "changes", Risk: "high", RiskReason: "it sends money to customers' cards", Summary: "Refunds have no upper bound.", Findings: []record.Finding{overdraw}})
	look("rejected", home+"changes/"+first.Candidate)
	overdraw.Severity, overdraw.Problem, overdraw.Require = record.Note, "If the gateway fails, Refunded has already gone up.", "Add to it after the credit succeeds."
	second := next(w, author, "Allow partial refunds", world.Files{"billing/refund.go": strings.Replace(refund, "\t}\n", "\t}\n\tif p.Refunded+cents > p.Amount {\n\t\treturn errors.New(\"that is more than was paid\")\n\t}\n", 1)},
		world.Answer{Risk: "high", RiskReason: "it sends money to customers' cards", Settle: true, Summary: "Refunds are now bounded by the payment.", Findings: []record.Finding{overdraw}}, "--amend")
	w.Agent("codex", "standing").Run("seconder", "seat", "join", "--role", "reviewer").Exits(0)

	change := home + "changes/" + second.Candidate
	look("change", change)
	b.click("#waiver summary")
	look("form", "")
	for name, link := range map[string]string{"queue": home, "history": home + "history", "stats": home + "stats", "settings": home + "settings",
		"waived": home + "changes/" + waived.Candidate, "since": change + "/since/" + first.Candidate, "file": change + "/files/1",
		"run": change + "/runs/" + second.Reviews[1].ID, "missing": home + "changes/c0", "stranger": strings.Replace(home, "/ui/shop/", "/ui/enter?key=wrong", 1)} {
		look(name, link)
	}
}

func (b *tab) save(name string) {
	dir := os.Getenv("SECONDER_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		_, err := cdp.Call(b.ctx, chromedp.FromContext(b.ctx).Target, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), run(b, chromedp.FullScreenshot(100)), 0o644)
		}
		if err != nil {
			b.t.Fatal(err)
		}
	}
}
