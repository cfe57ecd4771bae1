package gate

import "slices"

// Plan tells the desk what to submit and whom to ask.
type Plan struct {
	// Before is the admitted first part of the change, and Link is the rest.
	Before []Link
	Link   Link
	// Commit is the one of the change's commits to turn to first, where each is judged by itself.
	Commit string
	// Owed is set when Link, or else Commit, should get a round now.
	Owed bool
	// Awaits is the assignment of another version whose verdict the change must wait for.
	Awaits string
	// Prefer is the key of the reviewer whose finding the round returns to.
	Prefer string
	// Read is set when reviewers have read all of the change and none of their rejections stands.
	Read bool
	// Judged is set when they have read all of it, if only to reject it. A person can then clear its risk.
	Judged bool

	wanted int
	slots  tally
	again  []question
}

// question is a part that needs an answer from a round begun after a sequence number.
type question struct {
	plan  string
	part  int
	after int64
}

// everyPart in a question asks for all of the link.
const everyPart = -1

// Owes returns the parts of a split that the reviewer should be asked about.
func (p Plan) Owes(reviewer, plan string, parts int) []int {
	var owed []int
	for part := range parts {
		have := p.slots.reviewers(plan, part)
		unanswered := slices.ContainsFunc(p.again, func(q question) bool {
			return (q.plan != plan || q.part == everyPart || q.part == part) && len(p.slots.after(q.after).reviewers(plan, part)) == 0
		})
		if p.Owed && (unanswered || (len(have) < p.wanted && !have[reviewer])) {
			owed = append(owed, part)
		}
	}
	return owed
}
