package gate_test

import (
	"strings"
	"testing"
	"time"

	"seconder/internal/core/record"
)

func TestAReviewIsUnderWayUntilItsLeaseEnds(t *testing.T) {
	s := newStory()
	s.add("a", &record.Assignment{Thread: s.thread, Candidate: s.at})
	after := func(wait time.Duration, want string) {
		t.Helper()
		s.Now = s.Now.Add(wait)
		if d := s.decide(); d.Admitted || !d.Plan.Owed || !strings.Contains(d.Reasons[0].Message, want) {
			t.Errorf("wanted a hold that says %q and owes a round, got %+v", want, d.Reasons)
		}
	}
	after(time.Second, "under way")
	after(time.Hour, "runner ended")
	s.add("k", &record.Claim{Thread: s.thread, Assignment: "a1", Until: s.Now.Add(time.Hour)})
	after(30*time.Minute, "under way")
	after(time.Hour, "runner ended")
}
