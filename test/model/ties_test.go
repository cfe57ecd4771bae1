package model

import "slices"

// A rework must share a branch, an author or an issue with what was objected to. Two works surely share none
// if none of their statements or commits has ever been with the same one.

// tie notes that the work's statements have been on its branch, under its issue, and with its caller and authors.
func (m *model) tie(w *work) {
	m.bequeath(w, []string{w.caller})
	for _, e := range w.editsAfter(0).statements() {
		m.ties[tieKey(e)] = union(m.ties[tieKey(e)], w.labels())
	}
}

// submitted notes a submission. The rules do not say whether the authors of a change that an objection bears on become that objection's too.
func (m *model) submitted(w *work) *event {
	for _, o := range m.all(append([]kind{held, reading}, verdicts...)...) {
		objects := o.is(held, reading, rejected) || o.callRules() != nil
		if objects && m.stands(o, w) > no {
			m.bequeath(o.work, m.tiesOf(w))
		}
	}
	return m.add(event{kind: submitted, by: w.caller, work: w, sure: yes})
}

func (m *model) bequeath(w *work, labels []string) {
	for _, c := range w.commits[1:] {
		m.heirs[c.origin] = union(m.heirs[c.origin], labels)
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func tieKey(e edit) edit {
	if e.to != "" {
		e.from = ""
	}
	return e
}

func (w *work) labels() []string {
	labels := []string{w.lineage, w.caller}
	if w.issue != "" {
		labels = append(labels, w.issue)
	}
	for _, c := range w.commits[1:] {
		labels = append(labels, c.hands...)
	}
	return labels
}

// tiesOf returns every author, branch and issue that the gate could take for the work's.
func (m *model) tiesOf(w *work) []string {
	labels := w.labels()
	for _, c := range w.commits[1:] {
		labels = append(labels, m.heirs[c.origin]...)
	}
	for _, e := range w.editsAfter(0).statements() {
		labels = append(labels, m.ties[tieKey(e)]...)
	}
	return labels
}

func (m *model) shares(a, b *work) bool {
	theirs := m.tiesOf(b)
	return slices.ContainsFunc(m.tiesOf(a), func(label string) bool { return slices.Contains(theirs, label) })
}

func (m *model) sharesIssue(a, b *work) bool {
	return slices.Contains(m.tiesOf(a), issue) && slices.Contains(m.tiesOf(b), issue)
}

// hasWorked reports whether someone has committed or submitted anything.
func (m *model) hasWorked(who string) bool {
	return slices.ContainsFunc(m.all(submitted), func(e *event) bool { return slices.Contains(m.tiesOf(e.work), who) })
}

// wrote reports whether someone is surely an author of the change.
func (m *model) wrote(who string, w *work) bool {
	return slices.ContainsFunc(w.net().statements(), func(e edit) bool { return e.to != "" && w.writer(e.at) == who }) ||
		slices.ContainsFunc(m.all(verdicts...), func(e *event) bool { return !e.seated && e.work.caller == who && e.work.isStill(w) })
}
