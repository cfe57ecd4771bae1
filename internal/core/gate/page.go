package gate

import (
	"slices"
	"time"
)

// Calls returns the reasons for which people are to be paged now, and the time at which a further one falls due, if any does.
// The first reason has the action to take. A person's own hold calls nobody, and hastens no other call.
func (d Decision) Calls(now time.Time) (causes []Reason, later time.Time) {
	if d.Admitted || d.State != Held || d.Needs != NeedsPerson {
		return nil, later
	}
	for _, r := range d.Reasons {
		if now.Before(r.PageAt) {
			later = r.PageAt
		} else if r.Rule != PersonHold {
			causes = append(causes, r)
		}
	}
	if needs(causes) != NeedsPerson {
		return nil, later
	}
	causes = slices.DeleteFunc(causes, func(r Reason) bool { return r.Needs != NeedsPerson })
	// A clear would be refused, or not be enough, while one of the others holds.
	if i := slices.IndexFunc(causes, func(r Reason) bool { return !r.Rule.LiftedBy(ByClearance) && r.Rule != DriveExpired }); i > 0 {
		causes[0], causes[i] = causes[i], causes[0]
	}
	return causes, later
}
