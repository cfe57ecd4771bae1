package forge_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/sys/forge"
	"seconder/test/forges"
)

func count(g *forges.GitHub, part string) int {
	return len(slices.DeleteFunc(g.Requests(), func(r string) bool { return !strings.Contains(r, part) }))
}

func TestARestartSpendsNothingOnWhatIsUnchanged(t *testing.T) {
	for _, app := range []bool{false, true} {
		onGitHub(t, func(t *testing.T, g *forges.GitHub) {
			if app {
				g.UseApp()
			}
			ctx, n := t.Context(), change(g, "fee.go")
			read := func() []any {
				f := g.Forge()
				return []any{must(f.Self(ctx)), must(f.Pulls(ctx)), must(f.Checks(ctx, g.Head(n))), must(f.Comments(ctx, n))}
			}
			first, spent := read(), g.Spent()
			time.Sleep(2 * time.Hour)
			equal(t, "the second reading", read(), first)
			equal(t, "spent", g.Spent(), spent)
			g.Comment("lead", n, "new")
			equal(t, "comments", len(read()[3].([]forge.Comment)), 1)
		})
	}
}

func TestCredentialsShareNoCacheEntry(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		must(g.Forge().Pulls(t.Context()))
		g.DriveAs("lead")
		must(g.Forge().Pulls(t.Context()))
		must(g.UseApp().Forge().Pulls(t.Context()))
		equal(t, "answers from the cache", count(g, " 304"), 0)
	})
}

func TestAListThatGrowsPastAFullPageIsReadToItsEnd(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		f, n := g.Forge(), change(g, "fee.go")
		for i := 1; i <= 201; i++ {
			if g.Comment("lead", n, "again"); i%100 <= 1 {
				equal(t, "comments", len(must(f.Comments(t.Context(), n))), i)
			}
		}
	})
}

func limitedFor(t *testing.T, err error, want time.Duration) {
	t.Helper()
	limited, is := errors.AsType[*forge.Limited](err)
	if !is {
		t.Fatalf("got %v, want a rate limit", err)
	}
	equal(t, "the rest", time.Until(limited.Until), want)
}

func TestNothingIsAskedUntilALimitEnds(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		ctx, f := t.Context(), g.Forge()
		g.LimitTo(1)
		must(f.Self(ctx))
		time.Sleep(10 * time.Minute)
		_, err := f.Pulls(ctx)
		limitedFor(t, err, 50*time.Minute)
		limitedFor(t, f.Merge(ctx, 1, "abc", "merge"), 50*time.Minute)
		_, err = g.Forge().Self(ctx)
		limitedFor(t, err, 50*time.Minute)
		equal(t, "requests", len(g.Requests()), 2)
		time.Sleep(50 * time.Minute)
		must(f.Pulls(ctx))
	})
}

func TestSecondaryLimits(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		f := g.Forge()
		for _, c := range []struct {
			fault forges.Fault
			rest  time.Duration
		}{
			{forges.Fault{Status: 429, Header: http.Header{"Retry-After": {"7"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"9999999999"}}}, 7 * time.Second},
			{forges.Fault{Status: 403, Message: "You have exceeded a secondary rate limit"}, time.Minute},
			{forges.Fault{Status: 429}, 2 * time.Minute},
			{forges.Fault{Status: 403, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"1"}}}, 4 * time.Minute},
			{forges.Fault{Status: 403, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"9999999999"}}}, time.Hour},
		} {
			end := g.Fail(c.fault)
			_, err := f.Pulls(t.Context())
			limitedFor(t, err, c.rest)
			end()
			time.Sleep(c.rest)
		}
	})
}

func TestWritesAreASecondApart(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		f, n, began := g.Forge(), change(g, "fee.go"), time.Now()
		for range 500 {
			must(f.AddComment(t.Context(), n, "again"))
		}
		equal(t, "the time taken", time.Since(began), 499*time.Second)
		_, err := f.AddComment(t.Context(), n, "one too many for the hour")
		limitedFor(t, err, time.Minute)
	})
}

func TestRedirects(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		f, n := g.Forge(), change(g, "fee.go")
		redirect := func(status int, base string) {
			g.Fail(forges.Fault{Times: 1, Status: status, Header: http.Header{"Location": {base + "/repos/acme/shop/issues/1/comments"}}})
		}
		redirect(301, g.Entry().URL)
		_, err := f.AddComment(t.Context(), n, "lost")
		mentions(t, err, "has moved")
		redirect(307, g.Entry().URL)
		must(f.AddComment(t.Context(), n, "made"))
		redirect(301, g.Entry().URL)
		equal(t, "comments", len(must(f.Comments(t.Context(), n))), 1)
		// The fake's client reaches only the fake, whatever host is named.
		redirect(302, "https://other.test/api/v3")
		_, err = f.Comments(t.Context(), n)
		mentions(t, err, "has moved")
	})
}

func TestAMergeWhoseAnswerIsLostIsReadBack(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		for i, fault := range []forges.Fault{{Lost: true}, {Status: 502}, {Lost: true, Done: true}, {Status: 502, Done: true}} {
			n := change(g, fmt.Sprint(i))
			fault.Match, fault.Times = "/merge$", 1
			g.Fail(fault)
			err := g.Forge().Merge(t.Context(), n, g.Head(n), "squash")
			_, refusal := errors.AsType[*forge.Refusal](err)
			equal(t, "success, merged, refusal", []bool{err == nil, g.Merged(n), refusal}, []bool{fault.Done, fault.Done, false})
		}
	})
}

func TestMergesThatGitHubRefuses(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		ctx, f, n, stacked := t.Context(), g.Forge(), change(g, "fee.go"), change(g, "tax.go")
		g.Fail(forges.Fault{Times: 1, Status: 405, Message: "Base branch was modified. Review and try the merge again."})
		is(t, f.Merge(ctx, n, g.Head(n), "merge"), forge.ErrMoved)
		g.Fail(forges.Fault{Times: 1, Before: func() { g.Push(n, forges.Files{"late.go": "1\n"}) }})
		is(t, f.Merge(ctx, n, g.Head(n), "merge"), forge.ErrMoved)
		g.Fail(forges.Fault{Times: 1, Status: 200, Message: "Accepted"})
		refused(t, f.Merge(ctx, n, g.Head(n), "merge"), "did not say")
		g.Stack(stacked)
		equal(t, "stacked", must(f.Pull(ctx, stacked)).Stacked, true)
		refused(t, f.Merge(ctx, stacked, g.Head(stacked), "merge"), "stack")
		g.UseMergeQueue()
		refused(t, f.Merge(ctx, n, g.Head(n), "merge"), "merge queue", "turn the queue off")
	})
}

func TestTheNewestRunOfEachAppCounts(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		head := g.Head(change(g, "fee.go"))
		g.SetCheck(head, "test", forge.Passed)
		for _, run := range []forges.CheckRun{{App: 1, Name: "test", Conclusion: "success"}, {App: 1, Name: "test", Conclusion: "failure"}, {App: 2, Name: "test", Status: "queued"},
			{Name: "neutral", Conclusion: "neutral"}, {Name: "skipped", Conclusion: "skipped"}, {Name: "stale", Conclusion: "stale"}, {Name: "new", Status: "new", Conclusion: "success"}} {
			g.AddCheckRun(head, run)
		}
		var got []string
		for _, c := range must(g.Forge().Checks(t.Context(), head)) {
			got = append(got, fmt.Sprint(c.Name, " ", c.Result))
		}
		equal(t, "checks", slices.Sorted(slices.Values(got)), []string{"neutral success", "new failure", "skipped success", "stale failure", "test failure", "test pending", "test success"})
		g.Fail(forges.Fault{Match: "check-runs", Status: 500})
		_, err := g.Forge().Checks(t.Context(), head)
		mentions(t, err, "500")
	})
}

func TestEventsThatLagOrFailAndAccountsThatAreGone(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		ctx, f, n := t.Context(), g.Forge(), g.OpenPull("ghost", forges.NewPull{Fork: true, Files: forges.Files{"fee.go": "1\n"}})
		g.DeleteFork(n)
		g.LagEvents(time.Minute)
		g.Label("", n, "Hold-For-Review")
		g.Unlabel("ghost", n, hold)
		equal(t, "events that lag", len(must(f.LabelEvents(ctx, n, hold))), 0)
		time.Sleep(time.Minute)
		events, pull := must(f.LabelEvents(ctx, n, hold)), must(f.Pull(ctx, n))
		equal(t, "accounts", []forge.Account{events[0].By, events[1].By, pull.Author}, make([]forge.Account, 3))
		equal(t, "a deleted fork", pull.Fork, true)
		g.BreakEvents()
		_, err := f.LabelEvents(ctx, n, hold)
		mentions(t, err, "502")
		mentions(t, f.RemoveLabel(ctx, 99, hold), "404")
	})
}

// BenchmarkUnchangedPoll reads 200 pull requests and their checks, with a new adapter each time, as from cron.
func BenchmarkUnchangedPoll(b *testing.B) {
	g := forges.NewGitHub(b)
	for i := range 200 {
		change(g, fmt.Sprint(i))
	}
	poll := func() {
		f := g.Forge()
		must(f.Self(b.Context()))
		pulls := must(f.Pulls(b.Context()))
		if len(pulls) != 200 {
			b.Fatalf("read %d pull requests", len(pulls))
		}
		for _, p := range pulls {
			must(f.Checks(b.Context(), p.Head))
		}
	}
	poll()
	before := g.Spent()
	for b.Loop() {
		poll()
	}
	b.ReportMetric(float64(g.Spent()-before)/float64(b.N), "spent/op")
}
