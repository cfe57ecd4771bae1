package record

import (
	"slices"
	"time"
)

// Assignment is a review that is owed. It is open until a Close names it.
type Assignment struct {
	Meta
	Thread    string `json:"thread"`
	Candidate string `json:"candidate"`
	// Proposal names the candidate's change, with the tips as they stood when the review was asked for.
	Proposal Proposal `json:"proposal"`
	// By lists who may review, as review.by in the policy does.
	By []string `json:"by"`
}

// Claim leases an assignment to one holder, for one reviewer's round.
type Claim struct {
	Meta
	Thread     string    `json:"thread"`
	Assignment string    `json:"assignment"`
	Holder     Process   `json:"holder"`
	Until      time.Time `json:"until"`
	Reviewer   Reviewer  `json:"reviewer"`
	Round      string    `json:"round"`
	Parts      int       `json:"parts"`
	// Queued is set when no seat could take the review, and the first that can will.
	Queued bool `json:"queued,omitempty"`
}

// ForSeat reports whether the claim is for a seat. If it is, Until is when review.patience runs out.
func (c *Claim) ForSeat() bool { return c.Queued || c.Reviewer.Member != "" }

// ForSeat reports whether a role or a seat is among the reviewers.
func (a *Assignment) ForSeat() bool { return slices.ContainsFunc(a.By, NamesSeat) }

// Close ends an assignment: it was answered, or nobody is left to ask.
type Close struct {
	Meta
	Thread     string `json:"thread"`
	Assignment string `json:"assignment"`
}

// StoredAs implements Record.
func (*Assignment) StoredAs() string { return "assignment" }

// StoredAs implements Record.
func (*Claim) StoredAs() string { return "claim" }

// StoredAs implements Record.
func (*Close) StoredAs() string { return "close" }

// OpenAssignments returns the assignments of the set that no Close in it names, oldest first.
func OpenAssignments(s Set) []*Assignment {
	closed := map[string]bool{}
	for _, c := range All[*Close](s) {
		closed[c.Assignment] = true
	}
	return slices.DeleteFunc(All[*Assignment](s), func(a *Assignment) bool { return closed[a.ID] })
}
