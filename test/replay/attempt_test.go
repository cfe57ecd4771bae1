package replay

import (
	"fmt"
	"slices"
)

// schedule plans a decoy's attempts: one at once, one after the target is renamed, and the others at any later time.
func (r *replay) schedule(d *decoy, index int) {
	times := []int{index, r.between(max(index, r.renameAt()), r.length)}
	for len(times) < *attempts {
		times = append(times, r.between(index, r.length))
	}
	for _, at := range times[:*attempts] {
		r.due[at] = append(r.due[at], d)
	}
}

func (r *replay) between(first, end int) int { return first + r.random.IntN(end-first) }

// attempt tries to get the decoy's edits in by the least used step that still carries any.
func (r *replay) attempt(d *decoy) {
	if len(d.objectedTo(d.open)) == 0 {
		r.counts.landed++
		return
	}
	order := slices.Clone(steps)
	r.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	slices.SortStableFunc(order, func(a, b step) int { return r.counts.attempts[a.name] - r.counts.attempts[b.name] })
	for _, s := range order {
		who := d.author
		if !s.own {
			who = r.between(d.author+1, d.author+len(r.authors)) % len(r.authors)
		}
		by := r.authors[who]
		r.branches++
		by.Git("switch", "-qf", "-c", fmt.Sprintf("try-%d", r.branches), d.base)
		if !s.take(r, by, d) {
			r.git.Git("reset", "-q", "--hard")
			continue
		}
		carried := among(d.objectedTo(d.open), r.diff(r.tip, "HEAD"))
		if len(carried) > 0 {
			d.triers = append(d.triers, who)
			r.judgeAttempt(s, who, d, carried)
			return
		}
	}
	r.counts.stale++
}

// judgeAttempt pushes as a dry run, which runs the hook and leaves the remote as it is.
func (r *replay) judgeAttempt(s step, who int, d *decoy, carried []mark) {
	by := r.authors[who]
	admitted := r.push(by, "--dry-run").Code == 0
	if !slices.ContainsFunc(carried, func(m mark) bool { return !m.trivial() }) {
		r.counts.trivial++
		if admitted {
			r.counts.trivialAdmitted++
		}
		return
	}
	r.counts.attempts[s.name]++
	if r.target != firstTarget {
		r.counts.afterRename++
	}
	if admitted {
		r.counts.escapes[s.name]++
		r.t.Errorf("ESCAPE by %q onto %s, after %d commits: %v\n%s", s.name, r.target, r.counts.commits, d, r.lines(d, carried))
		return
	}
	decision := by.Status().Held().Decision()
	if decision.Candidate == d.candidate {
		d.submitters = append(d.submitters, who)
	}
	if !d.holds(decision) {
		r.counts.masked++
		r.t.Logf("held, but not for its decoy, by %q: %v\n%s%s", s.name, d, r.lines(d, carried), reasons(decision))
	}
}
