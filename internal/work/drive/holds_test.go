package drive_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/forge"
	"seconder/internal/sys/git"
	"seconder/test/forges"
)

// act does to a candidate what a person's command does that names it.
func (r *rig) act(kind record.ExceptionKind, id, source string) {
	r.Helper()
	r.atDesk(func(d *desk.Desk, _ *git.Store) {
		c, err := d.Candidate(r.Context(), id)
		r.check(err)
		seen, err := d.Revision(r.Context())
		r.check(err)
		_, err = d.Act(r.Context(), record.Caller{Kind: record.CallerPerson}, desk.Act{Kind: kind, Proposal: c.Proposal, Reason: "seen", Seen: seen, Source: source})
		r.check(err)
	})
}

func TestAClearedChangeOnTopDoesNotLetAForksCommitsBy(t *testing.T) {
	story(t, "checks: [test]", func(r *rig) {
		cleared := forges.Files{"fee.go": "return total / n\n"}
		n := r.OpenPull("stranger", forges.NewPull{Fork: true, Files: cleared})
		r.poll("held", gate.NoReview, gate.Fork)
		r.answer(record.Approve, record.Low)
		r.act(record.Clearance, r.poll("held", gate.Fork).Candidate, "")
		r.poll("held", gate.ChecksPending)
		r.Close(n)
		n = r.OpenPull("stranger", forges.NewPull{Fork: true, Files: forges.Files{"b.go": "unseen\n"}})
		r.poll("held", gate.NoReview, gate.Fork)
		r.answer(record.Approve, record.Low)
		r.SetCheck(r.Push(n, cleared), "test", forge.Passed)
		r.act(record.Clearance, r.poll("held", gate.Fork).Candidate, "")
		r.poll("merged")
	})
}

func TestAHoldStaysThroughAnyPushAndAnyBase(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "branches: [main, side]\ndrive: {merge: squash, people: [owner]}\n")
		r.Commit("side", nil)
		n := r.open()
		r.answer(record.Approve, record.Low)
		r.Comment("owner", n, "/seconder hold -1")
		r.poll("held", gate.PersonHold)
		r.Reset(n, r.Commit("other", forges.Files{"other.go": "package other\n"}))
		r.poll("held", gate.PersonHold, gate.NoReview)
		r.Retarget(n, "side")
		o := r.poll("held", gate.PersonHold, gate.NoReview, gate.ReviewUnderWay)
		r.answer(record.Approve, record.Low)

		// Nor does a release lift a hold from a chat that came after it.
		r.Comment("owner", n, "/seconder release "+r.Head(n))
		time.Sleep(2 * time.Second)
		r.act(record.Hold, o.Candidate, "a message")
		r.poll("held", gate.PersonHold, gate.PersonHold)
		r.Comment("owner", n, "/seconder release "+r.Head(n))
		r.poll("merged")
	})
}

func TestAHoldWaitsForThePolicysRepair(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.open()
		r.answer(record.Approve, record.Low)
		r.Commit("main", forges.Files{".seconder.yml": "drive: [\n"})
		r.Comment("owner", n, "/seconder hold Bad timing")
		r.poll("held", gate.PolicyInvalid)
		r.Commit("main", forges.Files{".seconder.yml": "drive: {merge: squash, people: [owner]}\n"})
		o := r.poll("held", gate.PersonHold)
		r.expect(strings.Contains(o.Reasons[0].Message, "Bad timing"), "%+v", o)
	})
}

func TestAWaiverIsNotForAnotherBase(t *testing.T) {
	story(t, "", func(r *rig) {
		r.Commit("side", forges.Files{"b.go": "unseen\n"})
		n := r.OpenPull("author", forges.NewPull{Base: "side", Files: forges.Files{"a.go": "a\n"}})
		r.poll("ungated")
		r.Comment("owner", n, "/seconder waive "+r.Head(n)+" one line")
		time.Sleep(time.Minute)
		r.Retarget(n, "main")
		r.poll("held", gate.NoReview)
		r.expect(strings.Contains(r.Comments(n)[1].Body, "another base"), "%+v", r.Comments(n))
		r.Comment("owner", n, "/seconder waive "+r.Head(n)+" all of it")
		r.poll("merged")
	})
}

func TestALabelHoldsEveryPullRequestWithThatHead(t *testing.T) {
	story(t, "", func(r *rig) {
		r.Protect("seconder")
		first := r.OpenPull("author", forges.NewPull{Branch: "fee", Files: forges.Files{"a.go": "a\n"}})
		second := r.OpenPull("author", forges.NewPull{Branch: "copy"})
		r.Reset(second, r.Head(first))
		r.Label("owner", second, label)
		r.poll("held", gate.PersonHold, gate.NoReview)
		r.answer(record.Approve, record.Low)
		r.poll("held", gate.PersonHold)
		r.status(second, forge.Pending)
		r.Unlabel("owner", second, label)
		r.Unlabel("owner", first, label)
		r.Label("owner", first, label)
		r.poll("held", gate.PersonHold)
		r.expect(!r.Merged(second), "the copy was merged")
		r.Unlabel("owner", first, label)
		r.poll("merged")
	})
}

// usurper acts between two readings of the label's events.
type usurper struct {
	forge.Forge
	reads *int
	act   func()
}

func (u usurper) LabelEvents(ctx context.Context, number int, name string) ([]forge.LabelEvent, error) {
	if *u.reads++; *u.reads == 2 {
		u.act()
	}
	return u.Forge.LabelEvents(ctx, number, name)
}

func TestTheStatusStaysHeldWhenAPersonTakesTheLabelAtTheLastMoment(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.open()
		r.answer(record.Approve, record.Low)
		r.wrap = func(f forge.Forge) forge.Forge {
			return usurper{f, new(int), func() { r.Unlabel("owner", n, label); r.Label("owner", n, label) }}
		}
		r.poll("held", gate.PersonHold)
		r.status(n, forge.Pending)
	})
}

func TestAReviewerThatCannotBeAskedIsASilentOne(t *testing.T) {
	story(t, "", func(r *rig) {
		r.unaskable = errors.New("no reviewer is installed")
		n := r.OpenPull("stranger", forges.NewPull{Fork: true, Files: forges.Files{"a.go": "a\n"}})
		for range 2 {
			outcomes, err := r.try(false)
			r.expect(err == nil && outcomes[0].State == "held" && outcomes[0].Error == r.unaskable.Error(), "%+v, %v", outcomes, err)
			time.Sleep(30 * time.Minute)
		}
		r.expect(len(r.paged) == 1 && r.paged[0].Holds(gate.ReviewerSilent), "paged: %+v", r.paged)
		r.said(n, "/seconder waive")
		r.act(record.Waiver, r.paged[0].Candidate, "")
		r.poll("merged")
	})
}

func TestWithGateCommitAForkAndAnExpiryHaveAWayOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "gate: {commit: true}\ndrive: {merge: merge, checks: [test]}\n")
		n := r.OpenPull("stranger", forges.NewPull{Fork: true, Files: forges.Files{"a.go": "a\n"}})
		head := r.Push(n, forges.Files{"b.go": "b\n"})
		for range 2 {
			_, err := r.try(false)
			r.check(err)
			r.answer(record.Approve, record.Low)
		}
		o := r.poll("held", gate.Fork)
		r.expect(o.Candidate != "" && slices.Contains(strings.Fields(o.Reasons[0].Next), o.Candidate), "%+v", o)
		r.act(record.Clearance, o.Candidate, "")
		r.poll("held", gate.ChecksPending)
		time.Sleep(37 * time.Hour)
		r.act(record.Clearance, r.poll("held", gate.DriveExpired).Candidate, "")
		r.SetCheck(head, "test", forge.Passed)
		r.Commit("main", forges.Files{"other.go": "package other\n"})
		r.poll("merged")
	})
}
