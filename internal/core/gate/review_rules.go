package gate

import (
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// askReview names no candidate, since only the checkout knows how to name the change.
var askReview = Step{Verb: DoReview}

func (j *judge) checkRejections() {
	if j.waived(j.last()) {
		return
	}
	for _, a := range j.rejected {
		found := j.blockingIn(a)
		switch {
		case slices.ContainsFunc(found, func(f finding) bool { return f.State == record.Open }):
			j.hold(ChangesRequested, a.Reviewer+" asked for changes", j.step(DoShow))
		case !slices.ContainsFunc(found, finding.blocks):
			j.hold(ChangesRequested, a.Reviewer+" asked for changes; no finding stands now, and a new round must approve", askReview)
			j.askAgain(j.reopens(a), a)
		}
	}
}

// refused reports whether a rejection of this very change has a finding that stands.
func (j *judge) refused() bool {
	return slices.ContainsFunc(j.rejected, func(a answer) bool { return slices.ContainsFunc(j.blockingIn(a), finding.blocks) })
}

// bears reports whether a finding is about this change, whatever has become of it.
func (j *judge) bears(f finding) bool {
	return len(j.raisedIn(f).tie) > 0 || covering(j.ends, f.raised.Candidate, false)
}

func (j *judge) checkFindings(findings []finding) {
	// The findings of one piece of work make one reason.
	var threads []string
	open, origins, inHistory := map[string][]string{}, map[string]string{}, map[string]bool{}
	for _, f := range findings {
		if f.Severity != record.Blocking {
			continue
		}
		if f.State == record.Disputed {
			if tie := j.unanswered(j.raisedIn(f), isPersonsWaiver); len(tie) > 0 {
				message := fmt.Sprintf("%s raised %s again after it was disposed of%s", f.Reviewer, f.ID, j.origin(f.raised.Candidate, tie))
				j.hold(Disputed, message, Step{Verb: DoDispose, On: f.ID})
			}
			continue
		}
		tie := j.unanswered(j.raisedIn(f), isWaiver)
		ofThisChange := slices.ContainsFunc(j.rejected, func(a answer) bool { return a.ID == f.Review })
		switch {
		case ofThisChange || len(tie) == 0:
		case f.State == record.Open:
			thread := f.raised.Thread
			if open[thread] == nil {
				threads = append(threads, thread)
			}
			open[thread] = append(open[thread], f.ID)
			origins[thread] = j.origin(f.raised.Candidate, tie)
			inHistory[thread] = inHistory[thread] || f.Place == record.InHistory
		case f.State == record.Disposed && !f.overruled:
			j.requireSeen(f)
		}
	}
	for _, thread := range threads {
		why := "the quoted text is still there, and no reviewer has settled it"
		if inHistory[thread] {
			j.mustRewrite = true
			why = "the quoted text is in an earlier commit, which a push publishes, so squash the commits or amend that one"
		}
		message := "still open: " + list(open[thread]) + "; " + why + origins[thread]
		j.hold(FindingStands, message, j.step(DoShow))
	}
}

// requireSeen asks for a round that is shown an agent's disposal, unless there has been one.
func (j *judge) requireSeen(f finding) {
	q := question{part: everyPart, after: f.Disposal.Seq}
	seen := slices.ContainsFunc(j.chain, func(l Link) bool { return j.slots(j.on(l.Covers, true)).answers(q) })
	lifted := f.raised.Outcome == record.Changes && covering(j.ends, f.raised.Candidate, false)
	if !seen && !lifted {
		j.askAgain(q, f.raised)
	}
}

// askAgain plans a further round, which goes first to the reviewer who gave an earlier answer.
func (j *judge) askAgain(q question, earlier answer) {
	j.plan.again = append(j.plan.again, q)
	j.plan.Prefer = earlier.who()
}

func (j *judge) lacksApproval() bool {
	return j.plan.slots.count() < j.wanted() || len(j.plan.again) > 0
}

// waivedBy reports whether the last link has a waiver of the kind.
func (j *judge) waivedBy(kind func(*record.Exception) bool) bool {
	return slices.ContainsFunc(j.anchored(j.last()), kind)
}

func (j *judge) checkApprovals() {
	read := func(a answer) bool { return a.Outcome == record.Changes || len(j.slots(tally{a})) > 0 }
	j.plan.Read = j.plan.slots.count() > 0 && len(j.rejected) == 0
	j.plan.Judged = j.on(j.last().Covers, true).where(read).count() > 0
	if j.waived(j.last()) || !j.lacksApproval() || j.refused() || j.TooLarge != "" {
		return
	}
	j.plan.Owed = !j.holds(RoundLimit) && j.PolicyFault == ""
	attempts := j.on(j.last().Covers, true)
	running := slices.ContainsFunc(Running(j.Records, j.Now), func(a *record.Assignment) bool {
		return covering(j.last().Covers, a.Candidate, false)
	})
	awaited := j.awaited()
	defer j.checkSilence(awaited)
	seated := awaited != nil && !awaited.Queued
	n := len(attempts)
	if n > 0 && !attempts[n-1].Outcome.IsVerdict() && !running && !seated {
		message := failures(attempts)
		if have := j.plan.slots.count(); have > 0 && have < j.wanted() {
			message = fmt.Sprintf("%d of %d approvals, and then %s", have, j.wanted(), message)
		}
		j.hold(ReviewFailed, message, askReview)
		return
	}
	have := j.plan.slots.count()
	message := "no reviewer has approved this change"
	switch lapsed := j.lapsed(); {
	case seated:
		message = "it waits for the verdict of " + awaited.Reviewer.String()
	case running:
		message = "a review is under way"
	case have >= j.wanted():
		message = "a finding was set aside, and a reviewer must see that"
	case have > 0:
		message = fmt.Sprintf("%d of %d approvals", have, j.wanted())
	case slices.ContainsFunc(j.last().Covers, func(c Cover) bool { return j.underWay(c.Candidate) }):
		message = "a review was started, and its runner ended without a verdict"
	case lapsed != "":
		message = lapsed
	}
	j.hold(NoReview, message, askReview)
}

// redirect makes each reason name a command that will run now. A review is launched only when one is owed,
// and a person can clear only what a reviewer has read.
func (j *judge) redirect() {
	blocker := j.blocker()
	for i := range j.reasons {
		r := &j.reasons[i]
		unreadClearance := r.Rule.LiftedBy(ByClearance) && !j.plan.Judged
		switch {
		case r.Rule == ReviewUnderWay && j.plan.Awaits != "":
		case r.Step == askReview && blocker != nil:
			r.Message += "; no round is launched while " + string(blocker.Rule) + " holds"
			r.Redirect(blocker.Step)
		case r.Rule == FindingStands && j.plan.Owed && !j.policy.Review.Harsh && !j.mustRewrite:
			r.Message += "; if it is fixed all the same, a review can settle it"
			r.Redirect(askReview)
		case unreadClearance && j.plan.Owed:
			r.Redirect(askReview)
		case unreadClearance:
			r.Redirect(j.step(DoWaive))
		}
	}
}

// blocker returns the reason for which no round is launched, or nil.
func (j *judge) blocker() *Reason {
	for _, r := range j.reasons {
		if r.Rule == RoundLimit || (r.Rule == PolicyInvalid && j.PolicyFault != "") {
			return &r
		}
	}
	for _, r := range j.reasons {
		if j.refused() && (r.Rule == Disputed || r.Rule == ChangesRequested) && r.Step != askReview {
			return &r
		}
	}
	return nil
}

// failures gives the cause of each failure in the last pass over the reviewers.
func failures(attempts tally) string {
	var causes []string
	for _, a := range attempts {
		if a.Assignment == attempts[len(attempts)-1].Assignment && !a.Outcome.IsVerdict() {
			causes = append(causes, Failure(a.Review))
		}
	}
	return "no verdict: " + strings.Join(slices.Compact(causes), "; ")
}

// Failure says who gave no verdict, and why.
func Failure(r *record.Review) string {
	cause := answer{Review: r}.cause()
	if r.Reviewer == "" || strings.HasPrefix(cause, r.Reviewer+" ") {
		return cause
	}
	return r.Reviewer + ": " + cause
}

// lapsed says why the latest approval is not enough, or returns "".
func (j *judge) lapsed() string {
	for _, a := range slices.Backward(j.answers.where(func(a answer) bool { return j.isOwn(a.Thread) })) {
		if a.Outcome == record.Changes {
			return ""
		}
		if a.Outcome != record.Approve {
			continue
		}
		if why := j.notCounted(a); why != "" {
			return fmt.Sprintf("%s approved %s, but %s", a.Reviewer, a.Candidate, why)
		}
		if !covering(j.last().Covers, a.Candidate, true) {
			return fmt.Sprintf("%s approved %s, but what follows it has no review: %s", a.Reviewer, a.Candidate, list(j.last().Paths))
		}
	}
	return ""
}

// list names the first few of many.
func list(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
