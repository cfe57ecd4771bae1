package gate

import (
	"slices"
	"testing"
	"time"
)

func TestWhichReasonsCallAPerson(t *testing.T) {
	now := time.Unix(1e9, 0)
	risk, hold, silent := Reason{Rule: RiskHigh, Needs: NeedsPerson}, Reason{Rule: PersonHold, Needs: NeedsPerson}, Reason{Rule: ReviewerSilent, Needs: NeedsPerson}
	rejected, expired := Reason{Rule: ChangesRequested, Needs: NeedsAuthor}, Reason{Rule: DriveExpired, Needs: NeedsPerson, PageAt: now.Add(time.Hour)}
	for _, c := range []struct {
		after         time.Duration
		reasons, want []Reason
	}{
		{0, []Reason{hold}, nil},
		{0, []Reason{hold, risk}, []Reason{risk}},
		{0, []Reason{hold, rejected, risk}, nil},
		{0, []Reason{rejected, risk}, nil},
		{0, []Reason{risk, rejected, silent}, []Reason{silent, risk}},
		{time.Hour - 1, []Reason{expired}, nil},
		{time.Hour, []Reason{rejected, expired}, []Reason{expired}},
	} {
		d := Decision{State: Held, Needs: needs(c.reasons), Reasons: c.reasons}
		if got, later := d.Calls(now.Add(c.after)); !slices.Equal(got, c.want) || later.IsZero() == (c.after == time.Hour-1) {
			t.Errorf("%v after %s calls for %v, and again at %s", c.reasons, c.after, got, later)
		}
		d.Admitted = true
		if got, _ := d.Calls(now.Add(c.after)); got != nil {
			t.Errorf("advice calls for %v", got)
		}
	}
}
