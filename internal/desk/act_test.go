package desk_test

import (
	"errors"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/test/deskrig"
)

func try(r *deskrig.Rig, by record.Caller, kind record.ExceptionKind, p record.Proposal) error {
	_, err := r.Desk.Act(r.T.Context(), by, desk.Act{Kind: kind, Proposal: p, Reason: "a reason", Seen: revision(r)})
	return err
}

func TestOnlyAPersonClearsAndOnlyWhatWasRead(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	refused(t, try(r, owner, record.Clearance, p), "no reviewer has read this change")
	unread := revision(r)
	r.Review(p, deskrig.Verdict{Outcome: record.Approve, Risk: "high"})
	refused(t, try(r, r.Author, record.Clearance, p), "only a person can clear a change")
	_, err := r.Desk.Act(t.Context(), owner, desk.Act{Kind: record.Clearance, Proposal: p, Seen: unread})
	if !errors.Is(err, desk.ErrOvertaken) {
		t.Errorf("a clearance from before the verdict gets %v", err)
	}
	r.Expect(p, gate.Held, gate.RiskHigh)

	wantState(t, r.Act(owner, record.Clearance, p), gate.Approved)
	refused(t, try(r, owner, record.Waiver, p), "needs no waiver")
}

func TestAWaiverCoversOneChange(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	refused(t, try(r, r.Author, record.Waiver, p), "only a person can waive a change")
	r.Expect(p, gate.Held, gate.NoReview)
	wantState(t, r.Act(owner, record.Waiver, p), gate.Waived)

	r.Commit("Add the tax", deskrig.Files{"tax.go": "return total * rate\n"})
	wantState(t, r.Decide(r.Propose()), gate.Held)
}

func TestAHoldLastsUntilItsRelease(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	r.Review(p, deskrig.Approve)
	refused(t, try(r, owner, record.Release, p), "no person's hold")
	r.Act(owner, record.Hold, p)
	r.Expect(p, gate.Held, gate.PersonHold)
	wantState(t, r.Act(owner, record.Release, p), gate.Approved)
}

func TestAPauseAdmitsAndNotesEachPushOnce(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	ctx := t.Context()
	_, err := r.Desk.Pause(ctx, r.Author, time.Hour, "an outage")
	refused(t, err, "only a person can pause")
	_, err = r.Desk.Pause(ctx, owner, 25*time.Hour, "an outage")
	refused(t, err, "at most 24h")
	_, err = r.Desk.Pause(ctx, owner, time.Hour, "an outage")
	r.Check(err)

	push := func() int64 {
		d, err := r.Desk.DecidePush(ctx, r.Author, p)
		r.Check(err)
		wantState(t, d, gate.Paused)
		return revision(r)
	}
	before := revision(r)
	first := push()
	if second := push(); first == before || second != first {
		t.Errorf("two pushes take the ledger from %d to %d and %d; want only the first stored", before, first, second)
	}

	_, err = r.Desk.Resume(ctx, owner)
	r.Check(err)
	wantState(t, r.Decide(p), gate.Held)
	if _, err := r.Desk.Resume(ctx, owner); !errors.Is(err, desk.ErrNotPaused) {
		t.Errorf("a second resume gets %v", err)
	}
}
