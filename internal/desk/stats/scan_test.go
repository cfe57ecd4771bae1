package stats_test

import (
	"testing"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/stats"
	"seconder/test/deskrig"
)

func TestEachThreadCountsOnceByWhatLetItLand(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": "return total / len(items)\n"})
	r.Review(r.Propose(), deskrig.Reject("fee.go", "return total / len(items)"))
	r.Git("reset", "--soft", "main")
	r.Commit("Add the fee", deskrig.Files{"fee.go": "return average(items)\n"})
	r.Review(r.Propose(), deskrig.Approve)
	r.Land()

	r.Branch("tax")
	r.Commit("Add the tax", deskrig.Files{"tax.go": "return total * rate\n"})
	r.Act(deskrig.Person("ana"), record.Waiver, r.Propose())
	r.Land()

	r.Branch("tip")
	r.Commit(`Add "thread":"w0" to the tip`, deskrig.Files{"tip.go": "return total / 10\n"})
	r.Review(r.Propose(), deskrig.Approve)

	s, err := r.Reports().Stats(t.Context(), time.Time{})
	r.Check(err)
	if s.Landed != (stats.Landed{Total: 2, NoPerson: 1, Waived: 1}) || s.NotLanded != 1 {
		t.Errorf("landed: %+v, not landed: %d", s.Landed, s.NotLanded)
	}
	if s.Rounds != 3 || s.Rejections != 1 || s.RoundsToApproval != [5]int{1, 1} || s.Findings != (stats.Findings{Total: 1, Repaired: 1}) {
		t.Errorf("work: %+v, rounds to approval: %v", s.Work, s.RoundsToApproval)
	}

	later, err := r.Reports().Stats(t.Context(), time.Now().Add(time.Hour))
	r.Check(err)
	if !later.Empty() {
		t.Errorf("a time after all of it has %+v", later)
	}
}
