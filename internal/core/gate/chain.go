package gate

import (
	"cmp"
	"slices"

	"seconder/internal/core/record"
)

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
		byLead := e.By.Kind == record.CallerAgent && !j.authors.Include(e.By) &&
			// A lead answers only for the rejections that it could have seen.
			!slices.ContainsFunc(j.on(l.Covers, false), func(a answer) bool { return a.Outcome == record.Changes && a.Seq > e.Seq })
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
			if to, known := best[l.To]; reached && costs[i] > 0 && (!known || from.cost+costs[i] < to.cost) {
				best[l.To], improved = way{append(slices.Clone(from.links), l), from.cost + costs[i]}, true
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
	last := slices.MaxFunc(options, func(a, b Link) int {
		return cmp.Or(slices.Compare(j.merit(a), j.merit(b)), a.Commits-b.Commits)
	})
	j.chain = append(slices.Clone(ways[last.From]), last)
}

// merit ranks the possible last links: what was waived, then what a rejection must be
// answered on, then what has most been read.
func (j *judge) merit(l Link) []int {
	score := func(yes bool) int {
		if yes {
			return 1
		}
		return 0
	}
	var acted int64
	for _, e := range j.anchored(l) {
		if isWaiver(e) || len(j.rejected) == 0 {
			acted = e.Seq
		}
	}
	slots := j.slots(j.on(l.Covers, true))
	rejected := slices.ContainsFunc(j.rejected, func(a answer) bool { return covering(l.Covers, a.Candidate, false) })
	submitted := slices.ContainsFunc(l.Covers, func(c Cover) bool { return j.underWay(c.Candidate) })
	return []int{score(slices.ContainsFunc(j.anchored(l), isPersonsWaiver)), score(j.waived(l)), score(rejected),
		score(slots.count() >= j.wanted()), int(acted), score(submitted), len(slots), score(!l.Squashed), l.Commits, score(len(l.Covers) > 0)}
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
