package model

import (
	"fmt"
	"slices"
)

// model knows nothing of git or of the product, and imports none of it. It keeps a list of what was
// said and done, and from that gives the causes for which a change must or may be held.
type model struct {
	approvals, maxRounds int
	paused               bool
	// clock orders events and landings.
	clock    int
	events   []*event
	landings []landing
	// ties has, for each statement, every author, branch and issue that has had it in a change.
	ties map[edit][]string
	// heirs has, by a commit's origin, the same for each change that had the commit, or was a later version of it.
	heirs map[int][]string
}

// landing is one commit of the target.
type landing struct {
	before, after *tree
	at            int
}

type kind string

const (
	approved kind = "approve"
	unrated  kind = "no risk"
	bandage  kind = "bandage"
	unsure   kind = "unsure"
	rejected kind = "changes"
	unusable kind = "unusable answer"
	reading  kind = "review under way"

	submitted  kind = "submit"
	contested  kind = "agent's disposal"
	overruled  kind = "person's disposal"
	cleared    kind = "clear"
	waived     kind = "waive"
	leadWaived kind = "lead's waiver"
	held       kind = "hold"
	released   kind = "release"
)

var verdicts = []kind{approved, unrated, bandage, unsure, rejected}

type event struct {
	kind kind
	by   string
	// seated marks a verdict that was not a launched reviewer's.
	seated bool
	// The event is about the commits of work that follow start. sure is maybe if the model cannot tell that it is.
	work  *work
	start int
	sure  truth
	risky bool
	// quote is what a finding or a disposal names, and settles has the quotes of the findings that a verdict settles.
	quote   edit
	settles []string
	// began is when a reviewer was asked, and step is for a failure's message.
	began, at, step int
}

func (e *event) is(kinds ...kind) bool { return slices.Contains(kinds, e.kind) }

func (e *event) about() delta { return between(e.work.tree(e.start), e.work.head()) }

func (e *event) String() string {
	return fmt.Sprintf("%q by %s in step %d, of %v", e.kind, e.by, e.step, e.about())
}

func (m *model) tick() int {
	m.clock++
	return m.clock
}

func (m *model) add(e event) *event {
	e.at = m.tick()
	if e.began == 0 {
		e.began = e.at
	}
	m.events = append(m.events, &e)
	return &e
}

func (m *model) all(kinds ...kind) []*event { return m.since(0, kinds...) }

func (m *model) since(time int, kinds ...kind) []*event {
	return slices.DeleteFunc(slices.Clone(m.events), func(e *event) bool { return e.at <= time || !e.is(kinds...) })
}

func (m *model) land(w *work) {
	for i := 1; i <= w.last(); i++ {
		// A merge brings nothing of its own, and so leaves nothing to revert.
		if len(w.made(i)) > 0 {
			m.landings = append(m.landings, landing{w.tree(i - 1), w.tree(i), m.tick()})
		}
	}
}

// landed reports whether a commit of the target has brought in all of the edits since a time.
func (m *model) landed(d delta, since int) bool {
	return slices.ContainsFunc(m.landings, func(l landing) bool { return l.at > since && d.heldBy(l.after) && !d.heldBy(l.before) })
}

// cause is a ground for holding a change. It explains a reason that has one of its rules.
type cause struct {
	holds truth
	// kind is for counting, and source is the event behind it, if any.
	kind   string
	source *event
	rules  []string
}

func (c cause) String() string {
	if c.source == nil {
		return c.kind
	}
	return fmt.Sprintf("%s: %v", c.kind, c.source)
}

var (
	reviewRules  = []string{"no-review", "review-failed", "reviewer-silent"}
	findingRules = []string{"changes-requested", "finding-stands"}
)

// causes returns all that holds the change, surely or perhaps.
func (m *model) causes(w *work) []cause {
	if len(w.net())+len(w.passing(0, w.last())) == 0 {
		return nil
	}
	var all []cause
	for _, e := range m.all(held) {
		all = append(all, cause{m.stands(e, w, released), "a person's hold", e, []string{"person-hold"}})
	}
	if !m.paused {
		all = slices.Concat(all, m.findings(w), m.calls(w), m.readings(w), m.paths(w), m.rounds(w), m.gaps(w))
	}
	return slices.DeleteFunc(all, func(c cause) bool { return c.holds == no })
}

func (m *model) gaps(w *work) []cause {
	return []cause{
		{not(m.covered(w, standard{waivers: true})), "no chain of approvals", nil, reviewRules},
		{not(m.covered(w, standard{waivers: true, cleared: true})), "no chain of cleared approvals", nil, nil},
	}
}

// callRules returns the rules by which a verdict calls a person.
func (e *event) callRules() (rules []string) {
	if e.risky {
		rules = append(rules, "risk-high")
	}
	switch e.kind {
	case bandage, unsure:
		rules = append(rules, string(e.kind))
	case unrated:
		rules = append(rules, "risk-unknown")
	}
	return rules
}

// calls gives the risks and doubts. A missing risk is no objection: it matters only while its approval is used.
func (m *model) calls(w *work) (all []cause) {
	for _, e := range m.all(verdicts...) {
		rules := e.callRules()
		if rules == nil {
			continue
		}
		if !e.is(unrated) {
			all = append(all, cause{m.stands(e, w, cleared, waived), "a risk or doubt", e, rules})
		}
		all = append(all, cause{min(maybe, m.linked(e, w), not(m.clearedLink(e, w))), "a link that is not cleared", e, rules})
	}
	return all
}

func (m *model) readings(w *work) (all []cause) {
	for _, e := range m.all(reading) {
		holds := m.stands(e, w, waived, leadWaived)
		// The change that is being read has only to wait for its own approval.
		holds = min(holds, max(maybe, not(m.ends(e, w))))
		all = append(all, cause{holds, "a review under way", e, append([]string{"review-under-way"}, reviewRules...)})
	}
	return all
}

// paths gives the files that a person must see.
func (m *model) paths(w *work) (all []cause) {
	for file, rule := range map[string]string{policyFile: "person-path", guardedFile: "person-path", binaryFile: "unseen-files"} {
		all = append(all, cause{m.unseen(w, file, cleared, waived), "a file for a person", nil, []string{rule}})
	}
	if w.head()[spotAt(policyFile, "")] == brokenPolicy {
		all = append(all, cause{m.unseen(w, policyFile, waived), "a broken policy", nil, []string{"policy-invalid"}})
	}
	return all
}

// unseen is whether the change publishes something in a file that none of the acts was shown.
func (m *model) unseen(w *work, file string, acts ...kind) truth {
	touched := w.editsAfter(0).touches(file) || slices.ContainsFunc(m.all(verdicts...), func(e *event) bool {
		return e.work.editsAfter(e.start).touches(file) && m.linked(e, w) > no
	})
	shown := some(m.all(acts...), func(act *event) truth {
		k, begins := m.begins(act, w)
		if begins == no || w.editsAfter(k).touches(file) {
			return no
		}
		// What was shown counts for a longer change only while it is a link of that.
		return min(act.sure, begins, max(is(k == w.last()), m.covered(act.work, standard{waivers: true})))
	})
	if !touched || shown == yes {
		return no
	}
	published := append(w.net(), w.passing(0, w.last())...)
	return surely(slices.ContainsFunc(published, func(e edit) bool {
		saw := func(act *event) bool { return act.sure > no && act.work.brings(e) }
		return e.spot().file == file && !slices.ContainsFunc(m.all(acts...), saw)
	}))
}

// rounds gives the limits, which go by threads. The model has no threads, so it is sure only of one change that is rejected again and again.
func (m *model) rounds(w *work) []cause {
	const unusableAllowed = 3
	rejections, unanswered, failures := m.all(rejected), 0, 0
	for _, e := range rejections {
		answered := len(m.since(e.at, approved, unrated, cleared))+len(m.all(overruled, waived)) > 0
		if !e.seated && !answered && e.work.isStill(w) {
			unanswered++
		}
	}
	for _, e := range m.all(unusable) {
		if m.ends(e, w) > no {
			failures++
		}
	}
	holds := min(is(len(rejections) >= m.maxRounds || failures >= unusableAllowed), surely(unanswered >= m.maxRounds))
	return []cause{{holds, "the limit of rounds", nil, []string{"round-limit"}}}
}
