package gate

import (
	"fmt"
	"slices"

	"seconder/internal/core/record"
)

// failuresAllowed is how many unreadable or invalid runs one reviewer gets on one change.
const failuresAllowed = 3

// restarted reports whether a person has let a thread's rounds begin afresh since an answer.
func (j *judge) restarted(a answer) bool {
	return j.waivedBy(isPersonsWaiver) || slices.ContainsFunc(j.exceptions, func(e *record.Exception) bool {
		restarts := e.Kind == record.Clearance || e.Kind == record.Restart || (isWaiver(e) && j.waiverReaches(e, a.Candidate))
		return restarts && isPersons(e) && e.Seq > a.Seq && slices.Contains(e.Threads, a.Thread)
	})
}

func (j *judge) checkRounds() {
	rejections := map[string]map[string]bool{}
	for _, a := range j.answers.where(func(a answer) bool { return j.isOwn(a.Thread) }) {
		if rejections[a.Thread] == nil || j.endsDispute(a) {
			rejections[a.Thread] = map[string]bool{}
		}
		if a.Outcome == record.Changes && !j.overruled(a) && !j.restarted(a) {
			rejections[a.Thread][a.Round] = true
		}
	}
	most := 0
	for _, rounds := range rejections {
		most = max(most, len(rounds))
	}
	if most > 0 && most >= j.policy.Review.MaxRounds {
		message := "rejected " + times(most) + " with no approval, which is review.max_rounds; a person can allow more rounds, or waive"
		j.hold(RoundLimit, message, j.step(DoClear))
	}
	if !j.lacksApproval() || j.waivedBy(isPersonsWaiver) {
		return
	}
	failures := map[string]int{}
	for _, a := range j.on(j.last().Covers, true) {
		unusable := a.Outcome == record.Unparsed || a.Outcome == record.Invalid
		if !unusable || j.restarted(a) {
			continue
		}
		failures[a.who()]++
		if failures[a.who()] == failuresAllowed {
			message := fmt.Sprintf("%s gave no usable answer %s (%s); a person can allow more runs, or waive",
				a.Reviewer, times(failuresAllowed), a.cause())
			j.hold(RoundLimit, message, j.step(DoClear))
		}
	}
}

// endsDispute reports whether an answer completes an approval that nobody went on to contradict.
// Otherwise two reviewers who always disagree would keep the rounds going for ever.
func (j *judge) endsDispute(a answer) bool {
	if (a.Outcome != record.Approve && !j.overruled(a)) || j.discount(a) != "" {
		return false
	}
	same := j.answers.where(func(b answer) bool { return b.Candidate == a.Candidate })
	return j.slots(same).count() > 0 && !slices.ContainsFunc(same, func(b answer) bool {
		return b.Outcome == record.Changes && !j.overruled(b) && (b.Seq > a.Seq || b.Round == a.Round)
	})
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}
