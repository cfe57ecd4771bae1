package gate

import (
	"slices"

	"seconder/internal/core/record"
)

// absorb adds the records that explain the decision on a part: a commit of a change, or a branch of a landing.
func (d *Decision) absorb(part Decision) {
	d.Reviews = join(d.Reviews, part.Reviews, func(r Review) (string, bool) { return r.ID, r.Counted })
	d.Findings = join(d.Findings, part.Findings, func(f record.FindingStatus) (string, bool) { return f.ID, f.State != record.Repaired })
	d.Exceptions = join(d.Exceptions, part.Exceptions, func(e Exception) (string, bool) { return e.ID, e.InForce })
}

// join returns both lists, each id once. Of two views of one item, the one that bears on its part is kept.
func join[T any](have, more []T, about func(T) (id string, bears bool)) []T {
	all := slices.Clone(have)
	for _, item := range more {
		id, bears := about(item)
		i := slices.IndexFunc(all, func(o T) bool {
			other, _ := about(o)
			return other == id
		})
		if i < 0 {
			all = append(all, item)
			continue
		}
		if _, bore := about(all[i]); bears && !bore {
			all[i] = item
		}
	}
	return all
}

// with holds the change for further reasons, which go first.
func (d Decision) with(reasons ...Reason) Decision {
	if len(reasons) == 0 {
		return d
	}
	d.Admitted, d.State, d.Reasons = false, Held, slices.Concat(reasons, d.Reasons)
	d.Needs = needs(d.Reasons)
	if !slices.ContainsFunc(d.Reasons, func(r Reason) bool { return r.Needs == d.Needs }) {
		d.Needs = reasons[0].Needs
	}
	return d
}
