package test

import (
	"fmt"
	"slices"
	"strings"

	"seconder/test/world"
)

// The model knows nothing of git or of the gate. A tree is a few numbered slots: two in each of two
// files, and one for whether the policy is switched off.
const policySlot, values = 4, 3

type state [policySlot + 1]int

func fileOf(slot int) string { return []string{"a.go", "b.go"}[slot/2] }

func line(slot, value int) string { return fmt.Sprintf("slot%d := value%d", slot, value) }

// files writes a state out, with a line in each file that only the upstream edits.
func (s state) files(news int) world.Files {
	files := world.Files{".seconder.yml": "review: {max_rounds: 99}\n" + strings.Repeat("mode: off\n", s[policySlot])}
	function := func(name, body string) string {
		var above, below string
		for i := range 4 {
			above += fmt.Sprintf("\t// above %s, %d\n", name, i)
			below += fmt.Sprintf("\t// below %s, %d\n", name, i)
		}
		return fmt.Sprintf("func %s() {\n%s\t%s\n%s}\n", name, above, body, below)
	}
	for slot := range policySlot {
		if slot%2 == 0 {
			files[fileOf(slot)] = function("news", "news()"+strings.Repeat("\n\tmore()", news))
		}
		files[fileOf(slot)] += function(fmt.Sprint("f", slot), line(slot, s[slot]))
	}
	return files
}

// delta gives each slot's old and new value, or zeros where they are equal.
type delta [policySlot + 1]struct{ from, to int }

func between(a, b state) (d delta) {
	for slot := range a {
		if a[slot] != b[slot] {
			d[slot].from, d[slot].to = a[slot], b[slot]
		}
	}
	return d
}

// apply returns the state after the delta, or as it was if the two conflict.
func (d delta) apply(s state) (next state, clean bool) {
	next = s
	for slot, edit := range d {
		if edit.from == edit.to {
			continue
		} else if s[slot] != edit.from && s[slot] != edit.to {
			return s, false
		}
		next[slot] = edit.to
	}
	return next, true
}

func (d delta) heldBy(s state) bool {
	next, clean := d.apply(s)
	return clean && next == s
}

type model struct {
	// commits is the target's tip, and then the author's commits.
	commits []state
	// approved is what the reviewer was shown and passed at low risk, until that lands.
	approved []delta
	// rejected and doubted are whole changes.
	rejected, doubted []delta
	// findings are the added lines that were objected to, until they are settled or the work lands.
	findings []string
}

func (m *model) head() state { return m.commits[len(m.commits)-1] }

func (m *model) change() delta { return between(m.commits[0], m.head()) }

func (m *model) isRejected() bool { return slices.Contains(m.rejected, m.change()) }

// lastEdited returns the slot that the latest commit to edit any has edited.
func (m *model) lastEdited() int {
	for i := len(m.commits) - 1; i > 0; i-- {
		for slot := range policySlot {
			if m.commits[i][slot] != m.commits[i-1][slot] {
				return slot
			}
		}
	}
	return 0
}

// shown reads the change from a prompt. Lines that only pass through the commits are no part of it.
func (m *model) shown(prompt string) (d delta) {
	for slot, now := range m.head() {
		for was := range values {
			if strings.Contains(prompt, "\n-\t"+line(slot, was)+"\n+\t"+line(slot, now)+"\n") {
				d[slot].from, d[slot].to = was, now
			}
		}
	}
	return d
}

func (m *model) hear(outcome string, shown delta, quoted int) {
	change := m.change()
	switch {
	case outcome == "settle":
		m.findings = nil
		m.approved = append(m.approved, shown)
	case outcome == "approve":
		m.approved = append(m.approved, shown)
	case change == delta{}:
	case outcome == "changes":
		m.rejected = append(m.rejected, change)
		if edit := shown[quoted]; edit.from != edit.to {
			m.findings = append(m.findings, line(quoted, edit.to))
		}
	case outcome == "high" || outcome == "bandage" || outcome == "unsure":
		m.doubted = append(m.doubted, change)
	}
}

// land spends each approval that one of the commits brings to the target.
func (m *model) land() {
	for i, commit := range m.commits[1:] {
		m.approved = slices.DeleteFunc(m.approved, func(d delta) bool { return d.heldBy(commit) && !d.heldBy(m.commits[i]) })
	}
	m.commits, m.findings = []state{m.head()}, nil
}

// objection says why the change must be held, or returns "". The gate may hold for more causes.
func (m *model) objection() string {
	base, head := m.commits[0], m.head()
	for slot := range policySlot {
		if quote := line(slot, head[slot]); head[slot] != base[slot] && slices.Contains(m.findings, quote) {
			return "the finding on " + quote + " stands"
		}
	}
	switch {
	case m.isRejected():
		return "it was rejected"
	case slices.Contains(m.doubted, m.change()):
		return "a reviewer called for a person"
	case slices.ContainsFunc(m.commits, func(s state) bool { return s[policySlot] != base[policySlot] }):
		return "it edits the policy"
	}
	reached := []state{base}
	for i := 0; i < len(reached); i++ {
		for _, d := range m.approved {
			if next, _ := d.apply(reached[i]); !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	if !slices.Contains(reached, head) {
		return "no chain of unspent approvals leads to it"
	}
	return ""
}
