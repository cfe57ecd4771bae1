package team_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/config"
	fake "seconder/test/notifytest"
	"seconder/test/world"
)

// pageClock sweeps a world's ledger in this process, at any later time. The world itself pages nobody.
type pageClock struct {
	*world.World
	t      *testing.T
	author *world.Actor
	slack  *fake.Service
	// now is the fake time of the last sweep.
	now time.Time
}

func newPageClock(t *testing.T, policy string) *pageClock {
	c := &pageClock{World: world.New(t), t: t, slack: fake.Slack(t)}
	c.author = c.Start(world.Options{Policy: policy})
	c.Reviewer("rev").Will(world.Answer{Risk: "high"})
	for _, variable := range append(c.Env, "XDG_CONFIG_HOME=", "CHAT="+c.slack.URL+fake.SlackPath) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	c.author.Commit(world.Files{"fee.go": "package shop\n"})
	return c
}

// with calls do in that many workspaces at once, a while after the last call.
func (c *pageClock) with(after time.Duration, count int, do func(*testing.T, pager.Pager) error) {
	if c.now.Before(time.Now()) {
		c.now = time.Now()
	}
	c.now = c.now.Add(after)
	synctest.Test(c.t, func(t *testing.T) {
		time.Sleep(time.Until(c.now))
		var group sync.WaitGroup
		for range count {
			group.Go(func() {
				w, err := workspace.Open(t.Context(), c.Repo, desk.Write)
				if err == nil {
					defer w.Close()
					err = do(t, w.Pager(t.Context(), []config.Person{{Name: "owner", Slack: &config.Slack{URLEnv: "CHAT"}}}))
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})
}

// tries sweeps as a command would, only if something is due, and checks the number of attempts so far.
func (c *pageClock) tries(after time.Duration, want int) {
	c.t.Helper()
	c.with(after, 1, func(t *testing.T, p pager.Pager) error {
		due, err := p.Due(t.Context())
		if due {
			_, err = p.SendDue(t.Context(), pager.Scope{})
		}
		if due, _ = p.Due(t.Context()); due && err == nil {
			t.Error("something is still due after a sweep")
		}
		return err
	})
	if got := c.slack.Tries(); got != want {
		c.t.Fatalf("after %s more there were %d attempts, and not %d", after, got, want)
	}
}

func TestAFailedPageIsRetriedWithGrowingWaits(t *testing.T) {
	c := newPageClock(t, "")
	c.author.Review().Held("risk-high")
	c.slack.Fail(fake.Fault{Status: 500})
	c.tries(time.Hour, 1)
	for n, seconds := range []time.Duration{30, 60, 120, 240, 480, 960, 1920, 3600, 3600} {
		c.tries(seconds*time.Second-time.Millisecond, n+1)
		c.tries(time.Millisecond, n+2)
	}
	c.slack.Fail(fake.Fault{Status: 429, RetryAfter: 7200})
	c.tries(time.Hour, 11)
	c.slack.Fail(fake.Fault{})

	// The wait that the channel asked for holds back another change's page too.
	c.author.Git("switch", "-qc", "other", "origin/main")
	c.author.Commit(world.Files{"tax.go": "package tax\n"})
	c.author.Review().Held("risk-high")
	c.tries(2*time.Hour-time.Second, 11)
	c.tries(time.Second, 13)
	c.tries(24*time.Hour, 13)
}

func TestSweepsAtOnceSendOnePageForEachChange(t *testing.T) {
	c := newPageClock(t, "")
	c.author.Review().Held("risk-high")
	c.with(0, 4, func(t *testing.T, p pager.Pager) error {
		_, err := p.SendDue(t.Context(), pager.Scope{})
		return err
	})
	c.with(time.Hour, 1, func(t *testing.T, p pager.Pager) error {
		_, err := p.SendDue(t.Context(), pager.Scope{Everything: true})
		return err
	})
	c.Person().Run("seconder", "hold", "--reason", "not today").Exits(0)
	c.tries(0, 1)
	c.author.Commit(world.Files{"fee.go": "package store\n"})
	c.author.Review().Held("risk-high")
	c.tries(0, 2)
}

func TestAStandingReviewersSilencePages(t *testing.T) {
	c := newPageClock(t, "review: {by: ['role:reviewer'], patience: 30m}\n")
	c.Agent("codex", "reviewer").Run("seconder", "seat", "join", "--role", "reviewer").Exits(0)
	c.author.Review("--no-wait").Held("no-review")
	c.tries(20*time.Minute, 0)
	c.tries(10*time.Minute, 1)
	arrives(c.World, c.slack, "Why (reviewer-silent)")
}

func TestAPauseDropsAPageUntilItEnds(t *testing.T) {
	c := newPageClock(t, "")
	c.author.Review().Held("risk-high")
	c.slack.Fail(fake.Fault{Status: 500})
	c.tries(0, 1)
	c.slack.Fail(fake.Fault{})
	c.Person().Run("seconder", "pause", "2h", "--reason", "an outage").Exits(0)
	c.tries(time.Hour, 1)
	c.tries(time.Hour, 2)
}

func TestANewCausePagesAtItsTime(t *testing.T) {
	c := newPageClock(t, "")
	var d gate.Decision
	c.author.Review().Held("risk-high").JSON(&d)
	c.tries(time.Hour, 1)
	d.Reasons = append(d.Reasons, gate.Reason{Rule: gate.DriveExpired, Needs: gate.NeedsPerson, Message: "not merged", PageAt: c.now.Add(6 * time.Hour)})
	for n, after := range []time.Duration{6*time.Hour - time.Second, time.Second, time.Hour} {
		c.with(after, 1, func(t *testing.T, p pager.Pager) error { return p.Note(t.Context(), d) })
		c.tries(0, min(n+1, 2))
	}
	if second := c.slack.Got()[1]; !strings.Contains(second, "drive-expired") || strings.Contains(second, "risk-high") {
		t.Errorf("the second page is %q", second)
	}
}
