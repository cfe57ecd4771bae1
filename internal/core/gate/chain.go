package gate

import (
	"cmp"
	"slices"

	"seconder/internal/core/record"
)

// covering reports whether a candidate is among the covers. With live set, its approvals must also still apply.
func covering(covers []Cover, candidate string, live bool) bool {
	return slices.ContainsFunc(covers, func(c Cover) bool { return c.Candidate == candidate && (c.live() || !live) })
}

// on returns the answers to the covering candidates: all, or only to those whose approvals apply.
func (j *judge) on(covers []Cover, live bool) tally {
	return j.answers.where(func(a answer) bool { return covering(covers, a.Candidate, live) })
}

// slots keeps the answers that take a reviewer's place: approvals, and doubts that wait for a person.
func (j *judge) slots(t tally) tally {
	return t.where(func(a answer) bool {
		return a.Outcome.IsVerdict() && (a.Outcome != record.Changes || j.overruled(a)) && j.discount(a) == ""
	})
}

// rejections returns those among the answers that have not been lifted.
func (j *judge) rejections(t tally) tally {
	slots := j.slots(t)
	return t.where(func(a answer) bool {
		return a.Outcome == record.Changes && !j.overruled(a) &&
			(slices.ContainsFunc(j.blockingIn(a), finding.blocks) || !slots.answers(j.reopens(a)))
	})
}

// anchored returns the waivers and clearances that were given for a link.
func (j *judge) anchored(l Link) []*record.Exception {
	return slices.DeleteFunc(slices.Clone(j.exceptions), func(e *record.Exception) bool {
		// A lead's waiver does not hold against a rejection that came after it, which the lead cannot have seen.
		rejectedSince := slices.ContainsFunc(j.on(l.Covers, false), func(a answer) bool { return a.Outcome == record.Changes && a.Seq > e.Seq })
		byLead := e.By.Kind == record.CallerAgent && !j.authors.Include(e.By) && !rejectedSince
		valid := (e.Kind == record.Clearance && isPersons(e)) || (isWaiver(e) && (isPersons(e) || byLead))
		return !valid || !covering(l.Covers, e.Candidate, true)
	})
}

func isWaiver(e *record.Exception) bool { return e.Kind == record.Waiver }

func isPersons(e *record.Exception) bool { return e.By.IsPerson() }

func isPersonsWaiver(e *record.Exception) bool { return isWaiver(e) && isPersons(e) }

// approved reports whether a link has its approvals, with any doubts among them cleared.
func (j *judge) approved(l Link) bool {
	acts := j.anchored(l)
	approvals := j.slots(j.on(l.Covers, true)).where(func(a answer) bool {
		doubt := a.Outcome == record.Bandage || a.Outcome == record.Unsure
		return !doubt || slices.ContainsFunc(acts, func(e *record.Exception) bool { return isPersons(e) && e.Seq > a.Seq })
	})
	return approvals.count() >= j.wanted() && len(j.rejections(j.on(l.Covers, false))) == 0
}

func (j *judge) waived(l Link) bool { return slices.ContainsFunc(j.anchored(l), isWaiver) }

func (j *judge) wanted() int { return max(1, j.policy.Review.Approvals) }

// reach returns, for each point that approved or waived links lead to, the best way there:
// the one with the fewest waivers, and then the fewest links.
func (j *judge) reach() map[Point][]Link {
	type way struct {
		links []Link
		cost  int
	}
	// A link without a cost cannot be taken. One waiver costs more than any number of approvals.
	costs := make([]int, len(j.Links))
	for i, l := range j.Links {
		switch {
		case l.To == Head:
		case j.approved(l):
			costs[i] = 1
		case j.waived(l):
			costs[i] = len(j.Links) + 1
		}
	}
	best := map[Point]way{Base: {}}
	for improved := true; improved; {
		improved = false
		for i, l := range j.Links {
			from, reached := best[l.From]
			to, known := best[l.To]
			cost := from.cost + costs[i]
			if reached && costs[i] > 0 && (!known || cost < to.cost) {
				best[l.To] = way{links: append(slices.Clone(from.links), l), cost: cost}
				improved = true
			}
		}
	}
	ways := map[Point][]Link{}
	for point, w := range best {
		ways[point] = w.links
	}
	return ways
}

// chooseChain picks the links that the change is judged by, and collects in ends every candidate
// whose rejection is a rejection of this change.
func (j *judge) chooseChain() {
	ways := j.reach()
	var options []Link
	for _, l := range j.Links {
		if _, reached := ways[l.From]; reached && l.To == Head {
			j.ends = append(j.ends, l.Covers...)
			if !j.AskWhole || l.From == Base {
				options = append(options, l)
			}
		}
	}
	for _, id := range j.Alike {
		j.ends = append(j.ends, Cover{Candidate: id, Spent: true})
	}
	j.rejected = j.rejections(j.on(j.ends, false))
	if len(options) == 0 {
		j.chain = []Link{{To: Head, Paths: j.Change.Files}}
		return
	}
	last := slices.MaxFunc(options, func(a, b Link) int { return j.meritOf(a).compare(j.meritOf(b)) })
	j.chain = append(slices.Clone(ways[last.From]), last)
}

// merit is what speaks for a link as the last of the chain. The fields are in the order of their weight:
// first what was waived, then what a rejection must be answered on, then what has most been read.
type merit struct {
	waivedByPerson, waived, rejected, approved bool
	// lastAct is the sequence number of the latest waiver or clearance.
	lastAct   int64
	underWay  bool
	answers   int
	hasCommit bool
	// before counts the commits that earlier links take care of.
	before    int
	submitted bool
}

func (m merit) compare(other merit) int {
	return cmp.Or(
		compareBools(m.waivedByPerson, other.waivedByPerson),
		compareBools(m.waived, other.waived),
		compareBools(m.rejected, other.rejected),
		compareBools(m.approved, other.approved),
		cmp.Compare(m.lastAct, other.lastAct),
		compareBools(m.underWay, other.underWay),
		cmp.Compare(m.answers, other.answers),
		compareBools(m.hasCommit, other.hasCommit),
		cmp.Compare(m.before, other.before),
		compareBools(m.submitted, other.submitted),
	)
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (j *judge) meritOf(l Link) merit {
	slots := j.slots(j.on(l.Covers, true))
	m := merit{
		waivedByPerson: slices.ContainsFunc(j.anchored(l), isPersonsWaiver),
		waived:         j.waived(l),
		rejected:       slices.ContainsFunc(j.rejected, func(a answer) bool { return covering(l.Covers, a.Candidate, false) }),
		approved:       slots.count() >= j.wanted(),
		underWay:       slices.ContainsFunc(l.Covers, func(c Cover) bool { return j.underWay(c.Candidate) }),
		answers:        len(slots),
		hasCommit:      !l.Squashed,
		before:         l.Commits,
		submitted:      len(l.Covers) > 0,
	}
	for _, e := range j.anchored(l) {
		// A clearance cannot draw the change away from the link on which it was rejected.
		if isWaiver(e) || len(j.rejected) == 0 {
			m.lastAct = e.Seq
		}
	}
	return m
}

// underWay reports whether the candidate has an open assignment.
func (j *judge) underWay(candidate string) bool {
	return slices.ContainsFunc(record.OpenAssignments(j.Records), func(a *record.Assignment) bool { return a.Candidate == candidate })
}

// actsOn returns the waivers and clearances that bear on a link of the chain. One given for a
// later link bears on it too, if the person was shown both.
func (j *judge) actsOn(index int) []*record.Exception {
	link := j.chain[index]
	acts := j.anchored(link)
	for _, later := range j.chain[index+1:] {
		for _, e := range j.anchored(later) {
			if slices.ContainsFunc(e.Earlier, func(id string) bool { return covering(link.Covers, id, true) }) {
				acts = append(acts, e)
			}
		}
	}
	return acts
}
