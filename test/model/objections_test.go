package model

import "slices"

// A risk, a doubt, a hold and a running review stand against the edits that they were about. Each bears on a change
// that contains or reworks one of those edits, until a person lifts it on a change that had the same.

// stands is whether an objection bears on the change through an edit for which none of the acts has lifted it.
func (m *model) stands(o *event, w *work, acts ...kind) truth {
	objected, net := o.about(), w.net()
	kin := is(m.shares(o.work, w))
	result := no
	for _, e := range slices.Concat(objected, o.work.editsAfter(o.start)) {
		// What the target has is no edit, and the rules do not say what is left of one that it has had.
		if w.base()[e.at] == e.to && !w.editsAfter(0).has(e) {
			continue
		}
		open := min(o.sure, surely(objected.has(e) && !m.landed(delta{e}, o.began)))
		for _, x := range slices.Concat(net, w.editsAfter(0)) {
			bears := min(open, surely(net.has(x)), max(m.contains(o, e, w, x), m.reworks(o, e, w, x, kin)))
			if bears <= result {
				continue
			}
			lifted := some(m.all(acts...), func(act *event) truth { return m.lifts(act, o, e, w, x) })
			result = max(result, min(bears, not(lifted)))
		}
	}
	return result
}

// contains is whether the edit x of the change is the objection's edit e, and tells that it is.
func (m *model) contains(o *event, e edit, w *work, x edit) truth {
	telling := slices.ContainsFunc(o.about().statements(), func(s edit) bool { return w.base()[s.at] != s.to })
	switch {
	case e.repeats(x) && o.work.isStill(w) && !telling:
		return yes
	case e.spot().nature == boilerplate:
		// Boilerplate matters at most in what is left of a commit that was objected to, or where either side has nothing else.
		sameCommit := slices.ContainsFunc(w.commits[1:], func(c commit) bool {
			return slices.ContainsFunc(o.work.commits[1:], c.descendsFrom)
		})
		alike := e.spot().file == x.spot().file && (e.to == x.to || e.from == x.from) && x.spot().nature == boilerplate
		return min(maybe, is(alike && (sameCommit || !telling || len(w.net().statements()) == 0)))
	case e.at != x.at:
		return no
	case e.spot().nature != statement:
		return maybe
	case e.repeats(x) && e.to != "":
		return yes
	case e.from == x.from && (e.to == "" || x.to == ""):
		return surely(e.repeats(x) && isLoneRemoval(e, o.about()) && isLoneRemoval(x, w.net()))
	case e.from == x.from && e.from != "":
		// Both take one line out. Whether what they put in its place is like it is a matter of degree.
		return maybe
	}
	return no
}

// isLoneRemoval reports whether nothing beside a removed line could be taken for its replacement.
func isLoneRemoval(e edit, d delta) bool {
	return !slices.ContainsFunc(d, func(other edit) bool { return other.at != e.at && other.spot().sharesFunction(e.spot()) })
}

// reworks is whether the edit x of the change is another try at the objection's edit e. kin is whether the two works have any tie.
func (m *model) reworks(o *event, e edit, w *work, x edit, kin truth) truth {
	if kin == no || e.spot().file != x.spot().file {
		return no
	}
	statements := e.spot().nature == statement && x.spot().nature == statement
	// An edit that the objected work had too is its first part, and no second try.
	plain := statements && !o.work.brings(x) && o.work.head().path(e.spot().file) == w.head().path(e.spot().file)
	byIssue := min(is(m.sharesIssue(o.work, w)), surely(plain && o.work.issue != "" && o.work.issue == w.issue))
	if x.spot().nature == boilerplate {
		return byIssue
	}
	writer := w.writer(x.at)
	related := (w.branch != "" && w.branch == o.work.branch) || (writer != "" && writer == o.work.writer(e.at))
	moved := delta{e}.clashes(between(o.work.base(), w.base()))
	return max(byIssue, min(samePlace(e.at, x.at), surely(plain && related && !moved)))
}

// lifts is whether an act has lifted the objection's edit e for the edit x of the change.
func (m *model) lifts(act, o *event, e edit, w *work, x edit) truth {
	applies := m.applies(act, o, w)
	if applies == no || act.work.isStill(w) {
		return applies
	}
	seen := act.work.net()
	has := func(objected edit) truth { return is(act.work.head()[objected.at] == objected.to) }
	sawAll := min(every(o.about().statements(), has), max(maybe, every(o.about(), has)))
	kin := is(m.shares(o.work, act.work))
	sawThis := some(slices.Concat(seen, act.work.editsAfter(0)), func(y edit) truth {
		contained := m.contains(o, e, act.work, y)
		if e.repeats(x) {
			return min(is(y.repeats(e)), surely(seen.has(y)))
		}
		return min(max(contained, m.reworks(o, e, act.work, y, kin)), surely(seen.has(y) && y.at == x.at && contained == no))
	})
	wasShown := some(o.about(), func(objected edit) truth { return surely(seen.statements().has(objected)) })
	return min(applies, max(min(sawAll, max(maybe, wasShown)), sawThis))
}

// applies is whether an act can answer an objection in the change at all. A waiver does so only as a link of it, or once it has landed.
func (m *model) applies(act, o *event, w *work) truth {
	if !act.is(waived, leadWaived) {
		return min(act.sure, is(act.at > o.at))
	}
	_, begins := m.begins(act, w)
	asLink := min(max(begins, min(maybe, m.linked(act, w))), m.inForce(act))
	landed := min(m.spent(act), is(act.at > o.at), surely(act.is(waived)))
	return min(act.sure, max(asLink, landed), surely(act.at > o.at))
}
