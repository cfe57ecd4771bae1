package facts_test

import (
	"testing"

	"seconder/internal/core/gate"
	"seconder/test/deskrig"
)

func TestAnApprovalCoversItsChange(t *testing.T) {
	r := deskrig.New(t, "")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": "return total / n\n"})
	r.Expect(r.Propose(), gate.Held, gate.NoReview)
	r.Review(r.Propose(), deskrig.Approve)
	r.Expect(r.Propose(), gate.Approved)
}
