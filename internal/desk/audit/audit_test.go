package audit_test

import (
	"slices"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/desk/audit"
	"seconder/test/deskrig"
)

func run(r *deskrig.Rig) audit.Report {
	report, err := audit.Run(r.T.Context(), r.Store, r.Desk.Ledger(), audit.Request{Tip: r.Tip()})
	r.Check(err)
	return report
}

func TestAnApprovalAdmitsOneLandingOfAllItsCommits(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	both := deskrig.Files{"fee.go": "return total / n\n", "tax.go": "return total * rate\n"}
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": both["fee.go"]})
	r.Commit("Add the tax", both)
	r.Review(r.Propose(), deskrig.Approve)
	r.Land()
	r.CommitOnTarget("Revert both", deskrig.Files{"fee.go": "", "tax.go": ""})
	r.CommitOnTarget("Bring both back", both)

	report := run(r)
	var states []gate.State
	for _, l := range report.Landings {
		states = append(states, l.State)
	}
	if !slices.Equal(states, []gate.State{gate.Approved, audit.Unreviewed, audit.Unreviewed}) || report.Skipped != 2 {
		t.Fatalf("the audit says %+v", report)
	}
	if first := report.Landings[0]; len(first.Commits) != 2 || !slices.Equal(first.Reviewers, []string{"rev"}) {
		t.Errorf("the first landing is %+v", first)
	}
}

func TestATipThatTheTargetLostIsARewrite(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	start := r.Tip()
	lost := r.Commit("Add the fee", deskrig.Files{"fee.go": "return total / n\n"})
	r.Branch("tax")
	r.Commit("Add the tax", deskrig.Files{"tax.go": "return total * rate\n"})
	r.Submit(r.Propose())
	r.Git("update-ref", deskrig.Target, start)

	want := []audit.Rewrite{{Lost: lost, State: audit.Unreviewed, Skipped: true}}
	if report := run(r); !slices.Equal(report.Rewrites, want) || report.Skipped != 1 {
		t.Errorf("the audit says %+v", report)
	}
}
