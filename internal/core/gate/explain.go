package gate

import (
	"slices"

	"seconder/internal/core/record"
)

// explain fills in the reviews, findings and exceptions, oldest first.
func (j *judge) explain(d *Decision) {
	d.Reviews, d.Findings, d.Exceptions = []Review{}, []record.FindingStatus{}, []Exception{}
	for _, a := range j.answers.where(j.concerns) {
		shown := Review{
			ID: a.ID, At: a.At, Candidate: a.Candidate, Round: a.Round, Part: a.Part + 1, Parts: a.Parts,
			Reviewer: a.Reviewer, Vendor: a.Vendor, Model: a.Model, Session: a.Session, Seat: a.Member,
			SameVendor: a.Reviewer != "" && j.authors.SameVendor(a.Reviewer, a.Vendor),
			Outcome:    a.Outcome, Cause: a.Cause, Summary: a.Summary, Words: a.Words, Unplaced: a.Unplaced,
			Risk: a.Risk, RiskReason: a.RiskReason, RiskWord: a.RiskWord,
			NotShown: a.Named, ElapsedMS: a.ElapsedMS, Usage: a.Usage,
		}
		if a.Outcome.IsVerdict() {
			shown.NotCounted = j.notCounted(a)
			shown.Counted = shown.NotCounted == ""
		}
		d.Reviews = append(d.Reviews, shown)
	}
	for _, f := range j.findings {
		if j.findingConcerns(f) {
			d.Findings = append(d.Findings, f.FindingStatus)
		}
	}
	if j.Staged {
		d.Rounds = j.rounds()
	}
	inForce := []*record.Exception{j.pause()}
	for _, l := range j.chain {
		inForce = append(inForce, j.anchored(l)...)
	}
	for _, e := range j.exceptions {
		_, held := j.holding(e)
		active := slices.Contains(inForce, e) || len(held) > 0
		if active || slices.ContainsFunc(e.Threads, j.isOwn) {
			d.Exceptions = append(d.Exceptions, Exception{ID: e.ID, Kind: e.Kind, Who: e.By.String(), Reason: e.Reason, At: e.At,
				Until: e.Until, Candidate: e.Candidate, Source: e.Source, InForce: active})
		}
	}
}

func (j *judge) isOwn(thread string) bool { return slices.Contains(j.Threads, thread) }

// concerns reports whether an answer is worth showing with the change. One about other work is, while something in it stands.
func (j *judge) concerns(a answer) bool {
	if j.isOwn(a.Thread) || slices.ContainsFunc(j.blockingIn(a), j.findingConcerns) {
		return true
	}
	_, uncleared := j.uncleared(a)
	return uncleared && j.callsPerson(a)
}

// findingConcerns leaves out a finding about code that the change does not have, unless an earlier version had it and it is over.
func (j *judge) findingConcerns(f finding) bool {
	if j.isOwn(f.raised.Thread) {
		return !f.blocks() || j.bears(f)
	}
	return f.Severity == record.Blocking && f.State != record.Repaired && j.bears(f)
}

// notCounted says why a verdict has no part in this decision, or returns "".
func (j *judge) notCounted(a answer) string {
	if a.Outcome == record.Changes && covering(j.ends, a.Candidate, false) {
		return ""
	}
	if j.inChain(a) || covering(j.ends, a.Candidate, true) {
		return j.discount(a)
	}
	for _, l := range j.Links {
		for _, c := range l.Covers {
			switch {
			case c.Candidate != a.Candidate, a.Outcome == record.Changes:
			case c.Spent:
				return "that has landed since, and landing it again needs a new review"
			case c.OtherMessage:
				return "the message differs since"
			default:
				return "that is only a part of this change"
			}
		}
	}
	if paths := j.Since[a.Candidate]; len(paths) > 0 {
		return "the change differs since in " + list(paths)
	}
	return "the change differs since"
}
