package gate

import (
	"fmt"
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
)

// raised is an objection to a candidate, with what ties it to this change.
type raised struct {
	candidate string
	// seq is when it was raised.
	seq int64
	tie objection.Tie
}

func (j *judge) raisedBy(a answer) raised { return raised{a.Candidate, a.Seq, j.Ties[a.Candidate]} }

// raisedIn ties a finding by its quote. One that quotes no edit, such as a message or an untouched line, goes with its candidate's edits.
func (j *judge) raisedIn(f finding) raised {
	o := j.raisedBy(f.raised)
	if quoted := j.Ties[f.ID]; len(quoted) > 0 {
		o.tie = quoted
	} else {
		// Other lines that turn up in another file say nothing about the quote.
		o.tie = slices.DeleteFunc(slices.Clone(o.tie), func(b objection.Bond) bool { return b.Elsewhere })
	}
	return o
}

// unanswered returns the bonds by which an objection still stands. lifts says which acts can answer one of its kind.
// An act answers only what was raised before it, and only the edits that were in the change that it was given on.
func (j *judge) unanswered(o raised, lifts func(*record.Exception) bool) objection.Tie {
	if slices.ContainsFunc(j.anchored(j.last()), func(e *record.Exception) bool { return lifts(e) && j.waivesAll(e, o) }) {
		return nil
	}
	return o.tie.Without(func(id string) bool {
		i := slices.IndexFunc(j.exceptions, func(e *record.Exception) bool { return e.ID == id })
		if i < 0 {
			return false
		}
		e := j.exceptions[i]
		return lifts(e) && e.Seq > o.seq && (!isWaiver(e) || j.waiverReaches(e, o.candidate))
	})
}

// waivesAll reports whether an act on the last link is a waiver that leaves nothing of an objection.
// A person's waiver admits exactly the change that they saw, also if more is said against it later.
func (j *judge) waivesAll(e *record.Exception, o raised) bool {
	c := j.candidates[o.candidate]
	shown := len(j.chain) == 1 || (c != nil && e.Showed(c))
	return isWaiver(e) && shown && (isPersons(e) || e.Seq > o.seq)
}

// waiverReaches reports whether a waiver of other edits than the last link's can answer for a candidate. A waiver is of
// one exact change, so this change must stand on that: as a link, as an earlier commit, or in the target.
func (j *judge) waiverReaches(e *record.Exception, candidate string) bool {
	if slices.ContainsFunc(j.chain, func(l Link) bool { return slices.Contains(j.anchored(l), e) }) {
		return !covering(j.ends, candidate, false)
	}
	return isPersons(e) && (j.below[e.Candidate] || j.Landed[e.Candidate]) && !j.same[candidate]
}

// origin says where an objection comes from, if that is other than this very change, and what the two have in common.
func (j *judge) origin(candidate string, tie objection.Tie) string {
	c := j.candidates[candidate]
	if c == nil || j.same[candidate] || slices.ContainsFunc(j.chain, func(l Link) bool { return covering(l.Covers, candidate, true) }) {
		return ""
	}
	work := candidate
	if c.Proposal.Pull != nil {
		work += fmt.Sprintf(" (pull request %d)", c.Proposal.Pull.Number)
	} else if c.Proposal.Branch != "" {
		work += " on " + record.ShortRef(c.Proposal.Branch)
	}
	// A person who acts on work that was never submitted is its submitter, and did not write it.
	author := c.By
	if len(c.Authors) > 0 {
		author = c.Authors[0]
	}
	return fmt.Sprintf("; that was about %s by %s, and this change %s", work, author, tie)
}

// checkRunning holds the change while a review that may yet object to it has no verdict.
func (j *judge) checkRunning() {
	for _, a := range Running(j.Records, j.Now) {
		own := covering(j.last().Covers, a.Candidate, false)
		inChain := slices.ContainsFunc(j.chain, func(l Link) bool { return covering(l.Covers, a.Candidate, false) })
		// The change's own review is what no-review waits for, and one that has only its closing left can add nothing.
		if (own && j.lacksApproval()) || (inChain && !midRound(j.Records, a)) || j.seatHasAnswered(a) {
			continue
		}
		tie := j.unanswered(raised{a.Candidate, a.Seq, j.Ties[a.Candidate]}, isWaiver)
		if len(tie) == 0 {
			continue
		}
		message := "a review is still under way, and its verdict would bear on this change" + j.origin(a.Candidate, tie)
		j.hold(ReviewUnderWay, message, askReview)
		if j.plan.Awaits == "" && !j.refused() {
			j.plan.Awaits = a.ID
		}
	}
}

// seatHasAnswered reports whether the seat that owes a verdict on another version has given one on this change since.
func (j *judge) seatHasAnswered(a *record.Assignment) bool {
	claim := Awaited(j.Records, a.ID)
	return claim != nil && slices.ContainsFunc(j.plan.slots, func(given answer) bool {
		return given.Member == claim.Reviewer.Member && given.Seq > claim.Seq
	})
}

// midRound reports whether a launched reviewer has been given an assignment, and has not answered.
func midRound(records record.Set, a *record.Assignment) bool {
	var claim *record.Claim
	answered := 0
	for _, r := range records {
		switch r := r.(type) {
		case *record.Claim:
			if r.Assignment == a.ID {
				claim, answered = r, 0
			}
		case *record.Review:
			if claim != nil && r.Round == claim.Round && !r.Provisional {
				answered++
			}
		}
	}
	return claim != nil && !claim.ForSeat() && answered < claim.Parts
}
