package model

import "slices"

// findings gives the causes that come from rejections. Each has one blocking finding, which stands against its quote.
func (m *model) findings(w *work) (all []cause) {
	for _, f := range m.all(rejected) {
		rules := findingRules
		if len(m.disposals(f, contested, overruled)) > 0 {
			rules = append([]string{"disputed"}, rules...)
		}
		again := append([]string{"changes-requested"}, reviewRules...)
		open, aside := m.isOpen(f, w), m.isContested(f)
		// Where only the rejected work's other edits are left, the rules may or may not ask for an approval that is newer.
		stale := min(maybe, not(m.isOverruled(f)), not(m.readSince(f.at, w)), m.stands(f, w, waived, leadWaived))
		all = append(all,
			cause{min(open, not(aside)), "a finding", f, rules},
			cause{min(open, aside, not(m.disposalSeen(f, w))), "a disposal that no reviewer has seen", f, again},
			cause{stale, "a rejection with no approval since", f, again})
	}
	return all
}

// isOpen is whether the change has a finding's quote, and no reviewer or person has answered for it.
func (m *model) isOpen(f *event, w *work) truth {
	present := min(f.sure, m.quotes(f, w))
	if present == no {
		return no
	}
	excused := some(m.all(waived, leadWaived), func(act *event) truth {
		mayLift := act.is(waived) || len(m.disposals(f, contested, overruled)) == 0
		return min(m.applies(act, f, w), surely(mayLift), max(m.quotes(f, act.work), is(act.work.isStill(w))))
	})
	return min(present, not(m.isOverruled(f)), not(m.isSettled(f, w)), not(excused))
}

// quotes is whether the change makes the edit that a finding quotes.
func (m *model) quotes(f *event, w *work) truth {
	q, net := f.quote, w.net()
	inPatch := f.about().has(q)
	switch {
	case net.has(q):
		// Once a repair has landed, the finding may have ended for good.
		return surely(inPatch && w.base()[q.at] == f.work.base()[q.at] && !m.landed(delta{q}, f.began))
	case q.to == "":
		// The removed line may have been replaced, or be missing only from some of the commits.
		return min(maybe, is(slices.ContainsFunc(w.editsAfter(0), func(x edit) bool { return x.at == q.at && x.from == q.from })))
	case w.passing(0, w.last()).has(q), !inPatch && w.fleeting(0, w.last()).has(q):
		return maybe
	}
	return min(maybe, is(!inPatch && w.head()[q.at] == q.to))
}

func (m *model) disposals(f *event, kinds ...kind) []*event {
	return slices.DeleteFunc(m.all(kinds...), func(d *event) bool { return d.quote.line() != f.quote.line() })
}

// isOverruled is whether a person has disposed of a finding. One that is raised again later may be a new dispute.
func (m *model) isOverruled(f *event) truth {
	return some(m.disposals(f, overruled), func(d *event) truth { return surely(d.at > f.at) })
}

// isContested is whether an agent has set a finding aside. It cannot once the finding has come back.
func (m *model) isContested(f *event) truth {
	disposals := m.disposals(f, contested)
	cameBack := some(disposals, func(d *event) truth { return min(is(d.at < f.began), surely(d.work.isStill(f.work))) })
	return min(not(cameBack), some(disposals, func(d *event) truth { return min(is(d.at > f.began), surely(d.at > f.at)) }))
}

// disposalSeen is whether a reviewer has let the finding go since an agent set it aside.
func (m *model) disposalSeen(f *event, w *work) truth {
	disposals := m.disposals(f, contested)
	if len(disposals) == 0 {
		return no
	}
	anywhere := some(m.since(disposals[0].at, verdicts...), m.counts)
	return max(m.readSince(disposals[len(disposals)-1].at, w), min(maybe, anywhere))
}

// readSince is whether a reviewer who was asked after a time has passed the change's last commits.
func (m *model) readSince(time int, w *work) truth {
	return some(m.since(time, verdicts...), func(e *event) truth {
		return min(e.sure, is(e.began > time), m.counts(e), m.ends(e, w), not(m.spent(e)))
	})
}

// isSettled is whether a reviewer has named the finding as fixed. That is sure only for the version that it read,
// if that came after the rejected one, and never so for the rejected one itself.
func (m *model) isSettled(f *event, w *work) truth {
	return min(not(fits(f.work, 0, w, 0, w.last())), some(m.since(f.at, verdicts...), func(e *event) truth {
		if !slices.Contains(e.settles, f.quote.line()) {
			return no
		}
		older := slices.ContainsFunc(m.all(submitted), func(s *event) bool { return s.at < f.at && m.ends(s, e.work) > no })
		_, begins := m.begins(e, w)
		return min(e.sure, max(maybe, begins), surely(!older && m.ends(f, e.work) == no && m.ends(f, w) == no))
	}))
}
