package gate

import (
	"cmp"
	"slices"

	"seconder/internal/core/record"
)

// answer is a review with when its round began, which tells what its reviewer was shown.
type answer struct {
	*record.Review
	began int64
}

func (a answer) who() string { return a.By().Key() }

// cause says why there was no verdict.
func (a answer) cause() string { return cmp.Or(a.Cause, string(a.Outcome)) }

// tally is answers to one change, oldest first.
type tally []answer

func (t tally) where(keep func(answer) bool) tally {
	return slices.DeleteFunc(slices.Clone(t), func(a answer) bool { return !keep(a) })
}

func (t tally) after(seq int64) tally { return t.where(func(a answer) bool { return a.began > seq }) }

// reviewers returns who answered a part of a split, or every part of any split.
func (t tally) reviewers(plan string, part int) map[string]bool {
	type split struct{ who, plan string }
	found, answered := map[string]bool{}, map[split]map[int]bool{}
	for _, a := range t {
		s := split{a.who(), a.Plan}
		if answered[s] == nil {
			answered[s] = map[int]bool{}
		}
		answered[s][a.Part] = true
		if (a.Plan == plan && a.Part == part) || len(answered[s]) == a.Parts {
			found[a.who()] = true
		}
	}
	return found
}

// count returns how many reviewers the least read part has had.
func (t tally) count() int {
	best, seen := 0, map[string]bool{}
	for _, a := range t {
		if seen[a.Plan] || a.Parts < 1 {
			continue
		}
		seen[a.Plan] = true
		least := len(t)
		for part := range a.Parts {
			least = min(least, len(t.reviewers(a.Plan, part)))
		}
		best = max(best, least)
	}
	return best
}

func (t tally) answers(q question) bool {
	later := t.after(q.after)
	return later.count() > 0 || (q.part != everyPart && len(later.reviewers(q.plan, q.part)) > 0)
}

// answersIn returns the reviews that stand: a provisional one gives way to the verdict that follows it.
func answersIn(records record.Set) tally {
	began := map[string]int64{}
	for _, claim := range record.All[*record.Claim](records) {
		began[claim.Round] = claim.Seq
	}
	for _, c := range record.All[*record.Candidate](records) {
		began[c.ID] = c.Seq
	}
	var all tally
	for _, r := range record.All[*record.Review](records) {
		if r.Outcome.IsVerdict() {
			all = slices.DeleteFunc(all, func(a answer) bool { return a.Provisional && a.Round == r.Round && a.Part == r.Part })
		}
		if began[r.Round] == 0 && r.Member != "" {
			// A seat that was not asked may have read the candidate at any time since it was submitted.
			began[r.Round] = began[r.Candidate]
		}
		all = append(all, answer{r, cmp.Or(began[r.Round], r.Seq)})
	}
	return all
}
