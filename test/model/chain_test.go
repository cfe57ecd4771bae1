package model

import "slices"

// A link is a stretch of a change's commits that is approved or waived. A change needs a chain of links from its base to its head.

// standard says what a chain may be made of.
type standard struct {
	waivers bool
	// cleared asks that a person has seen each link that calls for one.
	cleared bool
}

// fits is whether what followed start in the work was, is what the commits from..to of w now are.
func fits(was *work, start int, w *work, from, to int) truth {
	then := between(was.tree(start), was.head())
	if !then.leads(w.tree(from), w.tree(to)) {
		return no
	}
	passing := w.passing(from, to)
	if slices.ContainsFunc(passing, func(e edit) bool { return !was.brings(e) }) {
		return no
	}
	fleeting := w.fleeting(from, to)
	if slices.ContainsFunc(fleeting, func(e edit) bool { return e.spot().nature == statement && !was.brings(e) }) {
		return no
	}
	sameTree := func(a, b commit) bool { return *a.tree == *b.tree }
	samePassing := len(passing)+len(fleeting) == 0 || slices.EqualFunc(was.commits[start:], w.commits[from:to+1], sameTree)
	replays := !then.clashes(between(was.tree(start), w.tree(from)))
	return surely(samePassing && replays && was.target == w.target && !w.commits[from].behind && !w.commits[to].behind)
}

// stretches is whether the test holds for some stretch of the commits.
func stretches(w *work, test func(from, to int) truth) truth {
	result := no
	for to := 1; to <= w.last(); to++ {
		for from := range to {
			result = max(result, test(from, to))
		}
	}
	return result
}

// spent is whether the target has taken in what an event was about.
func (m *model) spent(e *event) truth {
	if m.landed(e.about(), e.at) {
		return yes
	}
	return min(maybe, is(m.landed(e.about(), 0) || m.landed(e.work.net(), 0)))
}

// covers is whether an event was about the stretch from..to. A waiver is given for a whole change, and may be kept for just its last link.
func (m *model) covers(e *event, w *work, from, to int) truth {
	result := fits(e.work, e.start, w, from, to)
	for start := 1; e.is(waived, leadWaived) && start < e.work.last(); start++ {
		result = max(result, min(maybe, fits(e.work, start, w, from, to)))
	}
	return result
}

// covered is whether a chain leads to the head.
func (m *model) covered(w *work, s standard) truth { return m.reach(w, s, map[*work]truth{}) }

func (m *model) reach(w *work, s standard, known map[*work]truth) truth {
	if result, ok := known[w]; ok {
		return result
	}
	known[w] = no
	reached := make([]truth, len(w.commits))
	reached[0] = yes
	for to := 1; to <= w.last(); to++ {
		for from := range to {
			if reached[from] > reached[to] {
				link := max(m.passes(w, from, to, s), m.squashed(w, from, to, s, known))
				reached[to] = max(reached[to], min(reached[from], link))
			}
		}
	}
	known[w] = reached[w.last()]
	return known[w]
}

// squashed is whether a stretch is an earlier change that had a chain of several links.
func (m *model) squashed(w *work, from, to int, s standard, known map[*work]truth) truth {
	return some(m.all(verdicts...), func(e *event) truth {
		same := min(is(e.start > 0), fits(e.work, 0, w, from, to))
		if same == no {
			return no
		}
		return min(same, m.reach(e.work, s, known))
	})
}

// passes is whether one stretch is a link.
func (m *model) passes(w *work, from, to int, s standard) truth {
	if *w.tree(from) == *w.tree(to) && len(w.passing(from, to)) == 0 {
		return yes
	}
	byReviewer, refused, excused := map[string]truth{}, no, no
	for _, e := range m.all(append([]kind{waived, leadWaived}, verdicts...)...) {
		on := min(e.sure, m.covers(e, w, from, to))
		switch {
		case on == no:
		case e.is(waived, leadWaived):
			excused = max(excused, min(is(s.waivers), on, m.inForce(e)))
		default:
			counts := min(on, m.counts(e), not(m.spent(e)))
			if e.callRules() != nil && s.cleared {
				counts = min(counts, m.clearedLink(e, w))
			} else if e.is(bandage, unsure) && to < w.last() {
				counts = min(counts, max(maybe, m.clearedLink(e, w)))
			}
			byReviewer[e.by] = max(byReviewer[e.by], counts)
			// A later approval lifts a rejection, surely so only if the reviewer was shown a disposal.
			refused = min(refused, max(not(counts), min(maybe, is(len(m.all(contested)) == 0))))
			if e.is(rejected) {
				refused = max(refused, min(on, not(m.isOverruled(e))))
			}
		}
	}
	reviewers := []truth{no, no}
	for _, counts := range byReviewer {
		reviewers = append(reviewers, counts)
	}
	slices.Sort(reviewers)
	return max(excused, min(reviewers[len(reviewers)-m.approvals], not(refused)))
}

// counts is whether a verdict takes a reviewer's place. A seat's may be set aside once the seat has had a hand in any work.
func (m *model) counts(e *event) truth {
	result := surely(!e.seated || !m.hasWorked(e.by))
	if e.is(rejected) {
		return min(result, m.isOverruled(e))
	}
	return result
}

// inForce is whether a waiver still admits. A rejection that comes later ends a lead's.
func (m *model) inForce(e *event) truth {
	if e.is(waived) {
		return not(m.spent(e))
	}
	ended := some(m.since(e.at, rejected), func(later *event) truth { return m.ends(later, e.work) })
	return min(not(m.spent(e)), not(ended), surely(!m.hasWorked(e.by)))
}

// ends is whether an event was about the change, or about its last commits.
func (m *model) ends(e *event, w *work) truth {
	result := no
	for from := range w.last() {
		result = max(result, m.covers(e, w, from, w.last()), fits(e.work, 0, w, from, w.last()))
	}
	return result
}

// linked is whether an event was about a stretch of the change, which may have been squashed since.
func (m *model) linked(e *event, w *work) truth { return m.linkedBy(e, w, map[*work]bool{}) }

func (m *model) linkedBy(e *event, w *work, visited map[*work]bool) truth {
	visited[w] = true
	direct := stretches(w, func(from, to int) truth { return m.covers(e, w, from, to) })
	return max(direct, some(m.all(append([]kind{waived, leadWaived}, verdicts...)...), func(outer *event) truth {
		if direct == yes || visited[outer.work] || (outer.start == 0 && outer.is(verdicts...)) {
			return no
		}
		same := stretches(w, func(from, to int) truth { return fits(outer.work, 0, w, from, to) })
		if same == no {
			return no
		}
		return min(same, m.linkedBy(e, outer.work, visited))
	}))
}

// begins is whether the change that an act was shown is w, or its first k commits.
// A review of more than those may have taken the act's place.
func (m *model) begins(act *event, w *work) (k int, result truth) {
	for to := 1; to <= w.last(); to++ {
		same := min(fits(act.work, 0, w, 0, to), max(maybe, not(m.spent(act))))
		if same > no && same >= result {
			k, result = to, same
		}
	}
	spanned := some(m.all(append([]kind{waived, leadWaived}, verdicts...)...), func(e *event) truth {
		return stretches(w, func(from, to int) truth {
			if from >= k || to <= k {
				return no
			}
			return m.covers(e, w, from, to)
		})
	})
	return k, min(result, surely(spanned == no))
}

// clearedLink is whether a person has let a verdict pass on a change that had it as a link.
func (m *model) clearedLink(e *event, w *work) truth {
	return some(m.all(cleared, waived), func(act *event) truth {
		if act.is(cleared) && act.at < e.at {
			return no
		}
		_, begins := m.begins(act, w)
		return min(act.sure, m.linked(e, act.work), max(maybe, begins))
	})
}

// isRead is whether a reviewer has read the change, without which a clearance only restarts the rounds.
func (m *model) isRead(w *work) truth {
	chained := m.covered(w, standard{})
	return some(m.all(verdicts...), func(e *event) truth {
		rejectsAll := is(e.is(rejected) && e.start == 0 && e.work.isStill(w))
		return min(e.sure, m.ends(e, w), max(maybe, chained, rejectsAll))
	})
}
