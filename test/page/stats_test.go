package page_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"seconder/test/fill"
	"seconder/test/world"
)

func TestStatsAreDrawn(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Start(world.Options{})
	b, home, _ := pageOn(t, w)
	b.open(home + "stats")
	b.shows("main", "Nothing has been reviewed", "seconder review")
	b.open(home + "stats?since=<b>soon")
	b.shows("main", `cannot count since "<b>soon"`)

	past := fill.Clone(t, w, fill.Options{Reviews: 1200, Open: 6})
	for _, since := range []string{"30d", "all"} {
		for _, width := range []int64{390, 1280} {
			run(b, chromedp.EmulateViewport(width, 800))
			b.open(home + "stats?since=" + since)
			b.click("main summary")
			if wide := run(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")); wide > width {
				t.Errorf("the page is %d pixels wide on a screen of %d", wide, width)
			}
			b.click("main summary")
			b.save(fmt.Sprint("charts-", since, "-", width))
		}
	}
	b.shows(".headlines", fmt.Sprintf("of %d changes", past.Landed))
	if fill := run(b, chromedp.Evaluate[string](`getComputedStyle(document.querySelector(".plot rect")).fill`)); fill == "rgb(0, 0, 0)" {
		t.Error("the chart has no colour")
	}
}

func TestTheDemoOpensItsPage(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	author.Run("seconder", "demo", "--ui").Exits(1).Says("only a person")
	scratch := w.Path("scratch")
	if err := os.Mkdir(scratch, 0o755); err != nil {
		t.Fatal(err)
	}
	// Were the user's configuration read, the page's act would fail on it.
	w.Write(w.Home, world.Files{".config/seconder/config.yml": "by: [claude", ".gitconfig": "[not a configuration"})
	job, link := w.Person().With("TMPDIR="+scratch).Start("seconder", "demo", "--ui"), ""
	w.Until("the link", func() bool {
		link = regexp.MustCompile(`http://\S+\n`).FindString(job.SoFar().Stdout)
		return link != ""
	})
	v := w.Visitor()
	queue := v.Get(strings.TrimSpace(link)).HTML
	for _, text := range []string{"(1) Needs you", "Drop the tip column", "Retry hooks that fail", "List the opening hours", "Split the bill"} {
		if !strings.Contains(queue, text) {
			t.Errorf("the queue lacks %q:\n%s", text, queue)
		}
	}
	if stats := v.Get("stats").HTML; !strings.Contains(stats, "of 3 blocking findings; 1 contested") {
		t.Errorf("the stats are:\n%s", stats)
	}
	change := "/ui/shop/" + regexp.MustCompile(`changes/\w+`).FindString(queue)
	if done := v.Post(change, v.Get(change).Form("act", "waiver", "reason", "to try it")); done.Status != http.StatusOK || !strings.Contains(done.HTML, "decision waived") {
		t.Errorf("a waiver gave %d:\n%s", done.Status, done.HTML)
	}
	job.Signal(syscall.SIGINT)
	job.Wait().Exits(0).Says("is now removed")
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("it left %v: %v", left, err)
	}
}
