package drive_test

import (
	"testing"
	"time"

	"seconder/internal/gate"
	"seconder/internal/record"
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
