package gate

import (
	"slices"
	"time"

	"seconder/internal/core/record"
)

// claimWithin is how long a runner has to claim a new assignment.
const claimWithin = 5 * time.Minute

// Running returns the open assignments that someone may still be working on. One whose lease has
// run out lost its runner, as in a reboot, and waits for the next seconder review.
func Running(records record.Set, now time.Time) []*record.Assignment {
	last := map[string]record.Claim{}
	for _, claim := range record.All[*record.Claim](records) {
		last[claim.Assignment] = *claim
	}
	return slices.DeleteFunc(record.OpenAssignments(records), func(a *record.Assignment) bool {
		claim := last[a.ID]
		return claim.Queued || (now.After(a.At.Add(claimWithin)) && now.After(claim.Until))
	})
}
