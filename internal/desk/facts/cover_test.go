package facts_test

import (
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/test/deskrig"
)

const fee = "return total / len(items)\n"

// approved returns a rig on a branch with one approved commit, and the id of its candidate.
func approved(t *testing.T) (*deskrig.Rig, string) {
	t.Parallel()
	r := deskrig.New(t, "")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": fee})
	r.Expect(r.Propose(), gate.Held, gate.NoReview)
	r.Review(r.Propose(), deskrig.Approve)
	return r, r.Expect(r.Propose(), gate.Approved).Candidate
}

func TestAnApprovalOutlivesACleanRebaseOverItsOwnFile(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	middle := strings.Repeat("\t// unchanged\n", 10)
	r.Commit("Add the prices", deskrig.Files{"price.go": "\tlow = 1\n" + middle + "\thigh = 9\n"})
	r.Branch("high")
	r.Commit("Raise the high price", deskrig.Files{"price.go": "\tlow = 1\n" + middle + "\thigh = 10\n"})
	r.Review(r.Propose(), deskrig.Approve)

	r.CommitOnTarget("Raise the low price", deskrig.Files{"price.go": "\tlow = 2\n" + middle + "\thigh = 9\n"})
	r.Git("rebase", "main")
	r.Expect(r.Propose(), gate.Approved)
}

func TestAnEditEndsAnApproval(t *testing.T) {
	r, _ := approved(t)
	r.Git("reset", "--soft", "main")
	r.Commit("Add the fee", deskrig.Files{"fee.go": " " + fee})
	r.Expect(r.Propose(), gate.Held, gate.NoReview)
}

func TestAnApprovalIsForOneTarget(t *testing.T) {
	r, _ := approved(t)
	p := r.Propose()
	p.Target = "refs/heads/release"
	if d := r.Decide(p); d.State != gate.Held {
		t.Errorf("for another target it is %s", d.State)
	}
}

func TestAnApprovalDoesNotCoverAFileThatPassesThroughNewCommits(t *testing.T) {
	r, _ := approved(t)
	r.Git("reset", "--soft", "main")
	r.Commit("Add the fee and a dump", deskrig.Files{"dump.sql": "INSERT INTO customers\n"})
	r.Commit("Remove the dump", deskrig.Files{"dump.sql": ""})
	if d := r.Decide(r.Propose()); d.State != gate.Held {
		t.Errorf("with a file that no reviewer saw it is %s", d.State)
	}
}

func TestAnApprovalIsSpentByItsLanding(t *testing.T) {
	r, _ := approved(t)
	r.Land()
	r.CommitOnTarget("Revert the fee", deskrig.Files{"fee.go": ""})
	r.Branch("again")
	r.Commit("Add the fee", deskrig.Files{"fee.go": fee})
	r.Expect(r.Propose(), gate.Held, gate.NoReview)
}

func TestAFollowUpIsReviewedAloneAndSurvivesASquash(t *testing.T) {
	r, first := approved(t)
	r.Commit("Add the tax", deskrig.Files{"tax.go": "return total * rate\n"})
	followUp := r.Candidate(r.Review(r.Propose(), deskrig.Approve).Candidate)
	if len(followUp.Files) != 1 || followUp.Files[0].Path != "tax.go" || !followUp.StandsOn(first) {
		t.Errorf("the follow-up has %v and follows %v", followUp.Files, followUp.Follows)
	}
	r.Expect(r.Propose(), gate.Approved)

	r.Git("reset", "--soft", "main")
	r.Commit("Add the fee and the tax", nil)
	r.Expect(r.Propose(), gate.Approved)
}

func TestARejectionFollowsItsEditsToAnotherBranch(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": fee})
	r.Review(r.Propose(), deskrig.Reject("fee.go", strings.TrimSpace(fee)))

	r.Branch("other")
	r.Commit("Add other work", deskrig.Files{"fee.go": fee, "tax.go": "return total * rate\n"})
	if d := r.Decide(r.Propose()); !d.Holds(gate.FindingStands) {
		t.Errorf("the finding is shaken off: %+v", d.Reasons)
	}
}
