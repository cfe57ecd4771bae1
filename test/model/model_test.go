package model

import (
	"slices"
)

// The model knows nothing of git or of the product, and imports none of it. It keeps a list of what
// was said and done, and objects only where the rules leave no doubt. The gate may hold for more causes.
type model struct {
	approvals, maxRounds int
	// commits is the target's tip, and then the work's commits.
	commits []commit
	events  []*event
	// branch counts renames, and landings counts pushes.
	branch, landings int
	paused           bool
}

type commit struct {
	tree
	by      string
	rebased bool
}

type kind string

const (
	approved kind = "approve"
	settled  kind = "settle"
	risky    kind = "high"
	unrated  kind = "no risk"
	bandage  kind = "bandage"
	unsure   kind = "unsure"
	rejected kind = "changes"

	submitted  kind = "submit"
	contested  kind = "an agent's disposal"
	overruled  kind = "a person's disposal"
	cleared    kind = "clear"
	waived     kind = "a person's waiver"
	leadWaived kind = "a lead's waiver"
	held       kind = "hold"
	released   kind = "release"
)

var verdicts = []kind{approved, settled, risky, unrated, bandage, unsure, rejected}

type event struct {
	kind kind
	by   string
	// about is what was read or waived, and whole the change that it was the end of.
	about, whole delta
	// quote is the line that a finding or a disposal names.
	quote string
	// commits, branch and landings are the model's at the time.
	commits              []commit
	at, branch, landings int
	spent                bool
}

func (e *event) is(kinds ...kind) bool { return slices.Contains(kinds, e.kind) }

func (m *model) base() tree { return m.commits[0].tree }

func (m *model) head() tree { return m.commits[len(m.commits)-1].tree }

func (m *model) change() delta { return between(m.base(), m.head()) }

func (m *model) note(k kind, by string, about delta, quote string) {
	m.events = append(m.events, &event{kind: k, by: by, about: about, whole: m.change(), quote: quote,
		commits: slices.Clone(m.commits), at: len(m.events), branch: m.branch, landings: m.landings})
}

// waive covers what follows any admitted part of the change.
func (m *model) waive(k kind, by string) {
	for _, from := range m.reach(m.base(), true) {
		m.note(k, by, between(from, m.head()), "")
	}
}

// land spends what each commit brings to the target.
func (m *model) land() {
	for i, c := range m.commits[1:] {
		for _, e := range m.events {
			e.spent = e.spent || (e.about.leads(c.tree, c.tree) && !e.about.leads(m.commits[i].tree, m.commits[i].tree))
		}
	}
	m.commits = []commit{{tree: m.head()}}
	m.landings++
}

func (m *model) any(test func(*event) bool) bool { return slices.ContainsFunc(m.events, test) }

func (m *model) since(e *event, kinds ...kind) bool {
	return m.any(func(later *event) bool { return later.at > e.at && later.is(kinds...) })
}

// wrote reports whether a seat is surely an author of the change.
func (m *model) wrote(who string) bool {
	for i, c := range m.commits[1:] {
		if made := between(m.commits[i].tree, c.tree); c.by == who && made != (delta{}) && (!c.rebased || made.within(m.change())) {
			return true
		}
	}
	return m.any(func(e *event) bool { return e.is(submitted) && e.by == who && m.isThisChange(e) })
}

func (m *model) isThisChange(e *event) bool {
	return e.landings == m.landings && e.whole == m.change() && e.whole != delta{}
}

// isThisWork reports whether an event is surely of the change's thread.
func (m *model) isThisWork(e *event) bool {
	return m.isThisChange(e) || (e.landings == m.landings && e.branch == m.branch && e.about == e.whole && e.whole.sharesFile(m.change()))
}

func (m *model) isOverruled(no *event) bool {
	return m.any(func(e *event) bool { return e.is(overruled) && e.quote == no.quote })
}

// isContested reports whether an agent set a finding aside. It cannot if the finding had come back.
func (m *model) isContested(no *event) bool {
	disposes := func(e *event) bool { return e.is(contested) && e.quote == no.quote }
	return m.any(func(e *event) bool { return disposes(e) && e.at > no.at }) &&
		!m.any(func(e *event) bool {
			return disposes(e) && e.at < no.at && e.whole == no.whole && e.landings == no.landings
		})
}

// counts reports whether a verdict takes the place of an approval.
func (m *model) counts(e *event) bool {
	switch {
	case e.spent:
		return false
	case e.is(risky, unrated, bandage, unsure):
		return m.since(e, cleared, waived)
	}
	return e.is(approved, settled) || (e.is(rejected) && m.isOverruled(e))
}

// passes reports whether enough reviewers passed one step, with no rejection as the last word.
func (m *model) passes(from, to tree) bool {
	reviewers, refused := map[string]bool{}, false
	for _, e := range m.events {
		if e.about.leads(from, to) && m.counts(e) {
			reviewers[e.by], refused = true, false
		} else if e.is(rejected) && e.about == between(from, to) && !m.isOverruled(e) {
			refused = true
		}
	}
	return len(reviewers) >= m.approvals && !refused
}

// reach returns the trees that chains of approvals lead to.
func (m *model) reach(start tree, withWaivers bool) []tree {
	reached := []tree{start}
	for i := 0; i < len(reached); i++ {
		for _, e := range m.events {
			next, _ := e.about.apply(reached[i])
			if !slices.Contains(reached, next) && ((withWaivers && e.is(waived, leadWaived) && !e.spent) || m.passes(reached[i], next)) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

// excuses returns a test of whether a waiver on the way to the head answers for an event.
func (m *model) excuses(kinds ...kind) func(*event) bool {
	var onTheWay, last []*event
	reached := m.reach(m.base(), true)
	for _, w := range m.events {
		for _, from := range reached {
			if next, clean := w.about.apply(from); w.is(kinds...) && !w.spent && clean && slices.Contains(m.reach(next, true), m.head()) {
				if onTheWay = append(onTheWay, w); next == m.head() && w.is(waived) {
					last = append(last, w)
				}
			}
		}
	}
	return func(e *event) bool {
		return len(last) > 0 || slices.ContainsFunc(onTheWay, func(w *event) bool { return w.at > e.at || (w.is(waived) && w.about == e.about) })
	}
}

// objection says why the change must be held, or returns "".
func (m *model) objection() string {
	if m.any(func(e *event) bool { return e.is(held) && m.isThisWork(e) && !m.since(e, released) }) {
		return "a person holds it"
	} else if m.paused {
		return ""
	} else if !slices.Contains(m.reach(m.base(), true), m.head()) {
		return "no chain of unspent approvals and waivers leads to it"
	}
	byPerson, byAnyone, rejections := m.excuses(waived), m.excuses(waived, leadWaived), 0
	for _, e := range m.events {
		if e.is(risky, bandage, unsure) && m.isThisWork(e) && !m.since(e, cleared) && !byPerson(e) {
			return "a reviewer called for a person"
		} else if !e.is(rejected) || m.isOverruled(e) {
			continue
		}
		if why := m.standing(e); why != "" && !byAnyone(e) {
			return why
		}
		if m.isThisChange(e) && !m.since(e, approved, settled, risky, unrated, overruled, cleared) && !byPerson(e) {
			rejections++
		}
	}
	if rejections >= m.maxRounds {
		return "its rounds are used up"
	}
	return m.unseen()
}

// standing says how a rejection still holds the change, or returns "".
func (m *model) standing(no *event) string {
	same, change := no.whole == m.change() && no.whole != delta{}, m.change()
	if m.isContested(no) {
		if same && !m.since(no, approved, settled, risky, unrated, bandage, unsure) {
			return "no reviewer has seen the disposal"
		}
		return ""
	} else if same {
		return "it was rejected"
	}
	for slot := range codeSlots {
		added := func(d delta) bool { return d.edits(slot) && line(slot, d[slot].to) == no.quote }
		if added(no.about) && added(change) && no.landings == m.landings && !m.since(no, settled) {
			return "the finding on " + no.quote + " stands"
		}
	}
	return ""
}

// unseen objects to a value that the commits bring, and that was not put before whoever must see it.
func (m *model) unseen() string {
	for _, c := range m.commits[1:] {
		for slot, value := range c.tree {
			net := m.change().touches(fileOf(slot))
			seenBy := func(kinds ...kind) bool {
				return m.any(func(e *event) bool {
					return e.is(kinds...) && slices.ContainsFunc(e.commits, func(was commit) bool { return was.tree[slot] == value })
				})
			}
			switch {
			case value == m.base()[slot], net && value != m.head()[slot]:
			case !net && !seenBy(append([]kind{waived, leadWaived}, verdicts...)...):
				return "nobody saw what passes through " + fileOf(slot)
			case slot >= codeSlots && !seenBy(cleared, waived):
				return "no person saw " + fileOf(slot)
			case slot == policySlot && net && value == brokenPolicy && !seenBy(waived):
				return "it breaks the policy"
			}
		}
	}
	return ""
}
