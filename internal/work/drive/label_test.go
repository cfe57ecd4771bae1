package drive_test

import (
	"context"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
	"seconder/internal/sys/git"
	"seconder/test/forges"
)

func TestWhoseTheLabelIs(t *testing.T) {
	for name, c := range map[string]struct {
		driveAs, by string
		after       time.Duration
		holds       bool
	}{
		"the author, on opening":        {forges.DriveUser, "author", 30 * time.Second, false},
		"the author, later":             {forges.DriveUser, "author", 32 * time.Second, true},
		"another, on opening":           {forges.DriveUser, "owner", 0, true},
		"the drive's account, by hand":  {"owner", "owner", 0, true},
		"an account that has been lost": {forges.DriveUser, "", 0, true},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, "", func(r *rig) {
				r.DriveAs(c.driveAs)
				n := r.OpenPull("author", forges.NewPull{Files: forges.Files{"a.go": "a\n"}})
				time.Sleep(c.after)
				r.Label(c.by, n, "Hold-For-Review")
				time.Sleep(time.Minute)
				if c.holds {
					r.poll("held", gate.PersonHold, gate.NoReview)
					r.answer(record.Approve, record.Low)
					r.poll("held", gate.PersonHold)
					r.Unlabel("owner", n, "Hold-For-Review")
				} else {
					r.poll("held", gate.NoReview)
					r.answer(record.Approve, record.Low)
				}
				r.poll("merged")
			})
		})
	}
}

func TestAPersonWhoSharesTheDrivesAccountTakesTheLabelOver(t *testing.T) {
	story(t, "", func(r *rig) {
		r.DriveAs("owner")
		n := r.open()
		// Within seconds, and before the drive has seen its own event.
		r.Unlabel("owner", n, label)
		r.Label("owner", n, label)
		r.answer(record.Approve, record.Low)
		r.poll("held", gate.PersonHold)
		r.labelled(n, true)
	})
}

func TestEventsThatLagOrCannotBeReadHoldAndPageNobody(t *testing.T) {
	story(t, "", func(r *rig) {
		r.LagEvents(5 * time.Minute)
		n := r.open()
		r.answer(record.Approve, record.High)
		r.poll("held", gate.LabelUnknown, gate.RiskHigh)
		time.Sleep(6 * time.Minute)
		mend := r.BreakEvents()
		r.Comment("owner", n, "/seconder clear "+r.Head(n))
		r.poll("held", gate.LabelUnknown)
		r.expect(len(r.paged) == 0, "somebody was paged")
		mend()
		r.poll("merged")
	})
}

func TestAPersonsLabelShowsInTheQueue(t *testing.T) {
	story(t, "", func(r *rig) {
		var queue report.Queue
		listed := func(needs gate.Needs) {
			r.Helper()
			r.atDesk(func(d *desk.Desk, store *git.Store) {
				current := func(_ context.Context, c *record.Candidate) (record.Proposal, error) { return c.Proposal, nil }
				rows, err := queue.Rows(r.Context(), report.Reader{Store: store, Ledger: d.Ledger(), Current: current})
				r.expect(err == nil && len(rows) == 1 && rows[0].State == gate.Held && rows[0].Needs == needs, "the queue has %+v, %v", rows, err)
			})
		}
		n := r.open()
		r.poll("held", gate.NoReview)
		listed(gate.NeedsReview)
		r.Unlabel("owner", n, label)
		time.Sleep(time.Minute)
		r.Label("owner", n, label)
		r.answer(record.Approve, record.Low)
		r.poll("held", gate.PersonHold)
		listed(gate.NeedsPerson)
	})
}
