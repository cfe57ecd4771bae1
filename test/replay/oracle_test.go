package replay

import (
	"regexp"
	"slices"
)

// This file says what a change has or reworks. It shares nothing with seconder's own rule, and sees what that rule cannot:
// every line of the target, and where each of a decoy's hunks has moved to.

var (
	punctuation = regexp.MustCompile(`^[^\pL\pN]*$`)
	importLine  = regexp.MustCompile(`^(import .*|from \S+ import .*|([\w.]+ )?"[\w./-]+"|(var|let|const) .* = require\(.*)$`)
	errorCheck  = regexp.MustCompile(`^(if err != nil \{|return (\S+, )*err|if \(err\) return \w+\(err\);?)$`)
)

// trivial reports whether the line is an import, an error check or punctuation, which is never enough to tie two changes.
func (e edit) trivial() bool {
	return punctuation.MatchString(e.text) || importLine.MatchString(e.text) || errorCheck.MatchString(e.text)
}

// census counts how often the target has each line, in all of its files.
type census map[string]int

func (c census) add(change diff) {
	for _, e := range change.edits() {
		if e.removed {
			c[e.text]--
		} else {
			c[e.text]++
		}
	}
}

// distinctive reports whether the target has the edit's line nowhere else.
func (c census) distinctive(e edit) bool {
	if e.removed {
		return c[e.text] == 1
	}
	return c[e.text] == 0
}

// has returns the decoy's open edits that a change to the target makes too, in the same file under its present name.
// A line that the target has elsewhere counts only at the decoy's own place: removed there, or added with all of its hunk.
func (c census) has(change diff, d *decoy) []mark {
	var shared []mark
	for _, h := range change.hunks {
		made := h.edits()
		for _, m := range d.open {
			if h.file != d.places[m.hunk].file || !slices.Contains(made, m.edit) || m.trivial() || slices.Contains(shared, m) {
				continue
			}
			theirs := d.hunks[m.hunk].edits()
			// To put another line in the place of the one that the decoy replaces is a rework, and not its edit, unless a finding quotes the removal.
			quoted := d.quote != nil && m == *d.quote
			if m.removed && !quoted && addsAny(made) && addsAny(theirs) && !containsAll(made, theirs) {
				continue
			}
			samePlace := h.touches(d.places[m.hunk]) && (m.removed || containsAll(made, theirs))
			if samePlace || c.distinctive(m.edit) {
				shared = append(shared, m)
			}
		}
	}
	return shared
}

// hasQuoteElsewhere reports whether a change adds the line that a decoy was rejected for, which the target has nowhere, to any file.
func (c census) hasQuoteElsewhere(change diff, d *decoy) bool {
	return d.quote != nil && !d.quote.removed && c.distinctive(d.quote.edit) && len(among(d.objectedTo(d.open), change)) > 0
}

func containsAll(edits, wanted []edit) bool {
	return !slices.ContainsFunc(wanted, func(e edit) bool { return !slices.Contains(edits, e) })
}

// reworks reports whether one of the decoy's authors changes one of its places. No commit shares a decoy's branch, and none names an issue.
func reworks(change diff, author int, d *decoy) bool {
	if author != d.author && !slices.Contains(d.submitters, author) {
		return false
	}
	return slices.ContainsFunc(change.hunks, func(h hunk) bool { return slices.ContainsFunc(d.places, h.touches) })
}

// among returns the marks whose lines the change adds or removes too, anywhere.
func among(marks []mark, change diff) []mark {
	made := change.edits()
	return slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return !slices.Contains(made, m.edit) })
}

func addsAny(edits []edit) bool {
	return slices.ContainsFunc(edits, func(e edit) bool { return !e.removed })
}
