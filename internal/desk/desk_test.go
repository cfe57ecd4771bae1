package desk_test

import (
	"errors"
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/test/deskrig"
)

const fee = "return total / n"

var (
	owner     = deskrig.Person("owner")
	rejection = deskrig.Reject("fee.go", fee)
)

// withChange returns a rig with one commit on a branch, which is not submitted yet.
func withChange(t *testing.T) (*deskrig.Rig, record.Proposal) {
	t.Helper()
	r := deskrig.New(t, "")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": fee + "\n"})
	return r, r.Propose()
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v; want one that says %q", err, words)
	}
}

func wantState(t *testing.T, d gate.Decision, state gate.State) {
	t.Helper()
	if d.State != state {
		t.Fatalf("the change is %s for %+v; want %s", d.State, d.Reasons, state)
	}
}

func revision(r *deskrig.Rig) int64 {
	r.T.Helper()
	seq, err := r.Desk.Revision(r.T.Context())
	r.Check(err)
	return seq
}

func TestAnUnknownIDHasItsOwnError(t *testing.T) {
	t.Parallel()
	_, err := deskrig.New(t, "").Desk.Candidate(t.Context(), "C404")
	refused(t, err, `there is no candidate "c404"; list them with seconder log`)
	if !errors.Is(err, desk.ErrUnknown) {
		t.Errorf("%v does not match ErrUnknown", err)
	}
}

func TestARefusedReasonIsWordedForItsDoor(t *testing.T) {
	t.Parallel()
	for reason, start := range map[string]string{
		" ":      "a reason goes on the record; give one in your own words ",
		"REASON": "a reason goes on the record; give one in your own words ",
		"--yes":  `"--yes" looks like a flag and not a reason; give one `,
	} {
		err := desk.Act{Kind: record.Waiver, Reason: reason}.Check(owner)
		refused(t, err, start+`with --reason "why"`)
		refusal, _ := errors.AsType[desk.ReasonError](err)
		if got := refusal.Asking("below"); got != start+"below" {
			t.Errorf("for %q another door says %q", reason, got)
		}
	}
}
