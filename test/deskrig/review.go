package deskrig

import (
	"cmp"
	"encoding/json"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// Verdict is what the reviewer answers. Its risk is low unless it is set.
type Verdict struct {
	Outcome  record.Outcome
	Risk     record.Risk
	Findings []record.Finding
}

// Approve is an approval with no findings.
var Approve = Verdict{Outcome: record.Approve}

// Reject returns a rejection with one blocking finding, whose quote must be in the change.
func Reject(file, quote string) Verdict {
	f := record.Finding{File: file, Line: 1, Quote: quote, Problem: "This can fail.", Require: "Handle that.", Severity: record.Blocking}
	return Verdict{Outcome: record.Changes, Findings: []record.Finding{f}}
}

// Reply returns the verdict as a reviewer's reply to a task.
func (v Verdict) Reply(task desk.Task) string {
	reply, _ := json.Marshal(struct { // Strings and numbers always encode.
		Token      string           `json:"token"`
		Verdict    record.Outcome   `json:"verdict"`
		Risk       record.Risk      `json:"risk"`
		RiskReason string           `json:"risk_reason"`
		Summary    string           `json:"summary"`
		FilesRead  []string         `json:"files_read"`
		Findings   []record.Finding `json:"findings"`
	}{
		Token: task.Request.Token, Verdict: v.Outcome, Risk: cmp.Or(v.Risk, "low"), RiskReason: "as told", Summary: "I read it.",
		FilesRead: task.Request.Part.Paths(), Findings: append([]record.Finding{}, v.Findings...),
	})
	return string(reply)
}

// Submit submits a change as the rig's author.
func (r *Rig) Submit(p record.Proposal) desk.Receipt {
	r.T.Helper()
	receipt, err := r.Desk.Submit(r.T.Context(), r.Author, p)
	r.Check(err)
	return receipt
}

// Answer plays the runner of an assignment until it is over. The rig's reviewer gives every task the same verdict.
func (r *Rig) Answer(assignment string, v Verdict) {
	r.T.Helper()
	request := desk.ClaimRequest{Assignment: assignment, Reviewers: []record.Reviewer{r.Reviewer}}
	for {
		round, err := r.Desk.Claim(r.T.Context(), request)
		r.Check(err)
		if round == nil {
			return
		}
		for _, task := range round.Tasks {
			r.complete(task, v)
		}
	}
}

func (r *Rig) complete(task desk.Task, v Verdict) {
	r.T.Helper()
	done, err := r.Desk.Complete(r.T.Context(), task, record.Run{Reply: v.Reply(task)})
	r.Check(err)
	if done.Again != nil {
		r.complete(*done.Again, v)
	}
}

// Review submits a change that is owed a review, gives the verdict, and returns the decision that follows.
func (r *Rig) Review(p record.Proposal, v Verdict) gate.Decision {
	r.T.Helper()
	receipt := r.Submit(p)
	if receipt.Assignment == "" {
		r.T.Fatalf("no review is owed: %+v", receipt.Decision)
	}
	r.Answer(receipt.Assignment, v)
	return r.Decide(p)
}

// Act previews and then records a clearance, a waiver, a hold or a release, and returns the decision that follows.
func (r *Rig) Act(by record.Caller, kind record.ExceptionKind, p record.Proposal) gate.Decision {
	r.T.Helper()
	act := desk.Act{Kind: kind, Proposal: p, Reason: "the test has its reasons"}
	preview, err := r.Desk.Preview(r.T.Context(), by, act)
	r.Check(err)
	act.Seen = preview.Seen
	d, err := r.Desk.Act(r.T.Context(), by, act)
	r.Check(err)
	return d
}
