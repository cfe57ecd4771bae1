// Package page_test uses the web page: in a real browser, and request by request.
package page_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"seconder/test/world"
)

func TestMain(m *testing.M) { world.Main(m) }

// shared is one browser for the tests that run at once, since it takes seconds to start.
type shared struct {
	sync.Mutex
	users int
	ctx   context.Context
	stop  func()
}

var chromium shared

func (s *shared) share(program string) (_ context.Context, err error) {
	s.Lock()
	defer s.Unlock()
	if s.users++; s.users == 1 {
		s.ctx, s.stop = chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(world.Patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
		s.ctx, _ = chromedp.NewContext(s.ctx)
		err = chromedp.Do(s.ctx)
	}
	return s.ctx, err
}

func (s *shared) leave() {
	s.Lock()
	defer s.Unlock()
	if s.users--; s.users == 0 {
		s.stop()
	}
}

// tab is one with its own cookies in a headless Chromium. A script's error, a dialog or a breach of the content security policy fails the test.
type tab struct {
	t   *testing.T
	w   *world.World
	ctx context.Context
}

func browse(t *testing.T, w *world.World) *tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on PATH; install Debian's package of that name to test the page in a browser")
	}
	browser, err := chromium.share(program)
	t.Cleanup(chromium.leave)
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var faults []string
	ctx, stop := chromedp.NewContext(browser, chromedp.WithNewBrowserContext(), chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, e.ExceptionDetails.Text)
		case *page.EventJavascriptDialogOpening:
			faults = append(faults, "a dialog: "+e.Message)
		case *log.EventEntryAdded:
			if strings.Contains(e.Entry.Text, "Content Security Policy") {
				faults = append(faults, e.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		stop()
		mu.Lock()
		defer mu.Unlock()
		if len(faults) > 0 {
			t.Errorf("the browser reported: %q", faults)
		}
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return &tab{t, w, ctx}
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, world.Patience/2)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%v; the page shows:\n%s", err, b.text("body"))
	}
	return result
}

func (b *tab) open(link string) { b.t.Helper(); run(b, chromedp.Navigate(link)) }

func (b *tab) click(selector string) { b.t.Helper(); run(b, chromedp.Click(chromedp.CSS(selector))) }

// follow does what leads to another page, and returns that page's status.
func (b *tab) follow(step chromedp.Action[chromedp.Void]) int64 {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, world.Patience/2)
	defer cancel()
	answer, err := chromedp.RunResponse(ctx, step)
	if err != nil {
		b.t.Fatalf("%v; the page shows:\n%s", err, b.text("body"))
	}
	return answer.Status
}

func (b *tab) visit(selector string) int64 {
	b.t.Helper()
	return b.follow(chromedp.Click(chromedp.CSS(selector)))
}

// act opens a form, types the reason and sends it.
func (b *tab) act(form, reason string) int64 {
	b.t.Helper()
	b.click(form + " summary")
	return b.send(form, reason)
}

func (b *tab) send(form, reason string) int64 {
	b.t.Helper()
	if reason != "" {
		run(b, chromedp.SendKeys(chromedp.CSS(form+" textarea"), reason))
	}
	return b.visit(form + " button")
}

// text is what a reader sees in the elements.
func (b *tab) text(selector string) string {
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(
		`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`, selector)))
	return text
}

func (b *tab) shows(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		if !strings.Contains(b.text(selector), text) {
			b.t.Fatalf("%s does not show %q; the page shows:\n%s", selector, text, b.text("body"))
		}
	}
}

func (b *tab) lacks(selector string) {
	b.t.Helper()
	if run(b, chromedp.Evaluate[bool](fmt.Sprintf("!!document.querySelector(%q)", selector))) {
		b.t.Fatalf("the page has %s; it shows:\n%s", selector, b.text("body"))
	}
}

func (b *tab) awaits(selector, text string) {
	b.t.Helper()
	b.w.Until(selector+" to show "+text, func() bool { return strings.Contains(b.text(selector), text) })
}
