package gate

import (
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/record"
)

// Awaited returns the claim under which an assignment waits for a standing reviewer, or nil.
func Awaited(records record.Set, assignment string) (claim *record.Claim) {
	for _, r := range records {
		switch r := r.(type) {
		case *record.Claim:
			if r.Assignment == assignment {
				claim = r
			}
		case *record.Review:
			if claim != nil && r.Round == claim.Round {
				claim = nil
			}
		}
	}
	if claim == nil || !claim.ForSeat() {
		return nil
	}
	return claim
}

// awaited returns the claim under which this change waits for a standing reviewer, or nil.
func (j *judge) awaited() *record.Claim {
	for _, a := range slices.Backward(record.OpenAssignments(j.Records)) {
		if claim := Awaited(j.Records, a.ID); claim != nil && covering(j.last().Covers, a.Candidate, true) {
			return claim
		}
	}
	return nil
}

func (j *judge) checkSilence(claim *record.Claim) {
	if claim == nil || j.Now.Before(claim.Until) {
		return
	}
	patience := claim.Until.Sub(claim.At).Round(time.Second)
	message := fmt.Sprintf("%s has not answered within %s; have it run seconder inbox, or waive", claim.Reviewer, patience)
	if claim.Queued {
		message = fmt.Sprintf("no seat took this review within %s; start an agent that holds %s, or waive", patience, claim.Reviewer.Name)
	}
	j.hold(ReviewerSilent, message, j.step(DoWaive))
}
