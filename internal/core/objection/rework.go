package objection

import (
	"slices"

	"seconder/internal/core/record"
)

// matchPlaces compares each of the objection's edits with what the change does at its place.
func (p pair) matchPlaces() {
	// Imports and error checks are a part of the work when its own author brings nothing else, as in a first commit.
	leastContained := p.least
	if p.akin {
		leastContained = min(p.least, p.change.least)
	}
	for _, theirs := range p.theirs.Edits {
		theirs, pending := p.pending(theirs, p.theirs.Created)
		if !pending {
			continue
		}
		at := p.ours.placeOf(theirs)
		if shared := p.contained(theirs, linesOf(leastContained, theirs), linesOf(leastContained, at.near()...)); len(shared) > 0 {
			p.bond(Contains, p.change.show(shared...), func(saw sight) bool {
				return within(shared, linesOf(record.Trivial, p.editsAt(theirs, saw.files)...))
			})
		}
		theirLines, ourLines := linesOf(p.least, theirs), linesOf(p.least, at.touching()...)
		if p.akin && len(theirLines) > 0 && len(ourLines) > 0 {
			p.bond(Reworks, p.change.show(ourLines...), func(saw sight) bool { return p.answersRework(saw, theirs, ourLines) })
		}
	}
}

// answersRework reports whether an act has seen all of an edit, or this very rework of it. Another rework
// answers for the place once the target has it, or work that was given up would hold the place for ever.
func (p pair) answersRework(saw sight, theirs record.Edit, ourLines []signed) bool {
	edits := p.editsAt(theirs, saw.files)
	seen, theirLines := linesOf(p.least, edits...), linesOf(p.least, theirs)
	if within(theirLines, seen) || within(ourLines, seen) {
		return true
	}
	isPending := func(e record.Edit) bool {
		_, pending := p.pending(e, false)
		return pending
	}
	// What an earlier commit of the objection's own work had at the place is a part of it, and no rework.
	for e := range each(p.Edits) {
		if e.Fleeting {
			theirLines = append(theirLines, linesOf(p.least, e)...)
		}
	}
	return !within(seen, theirLines) && (saw.Landed || !slices.ContainsFunc(edits, isPending))
}

// pending returns what the target lacks of an edit, and whether it lacks any.
func (p pair) pending(e record.Edit, created bool) (record.Edit, bool) {
	if e.Header || e.Fleeting {
		return e, e.Header
	}
	base := p.ours.before()
	isTelling := func(line record.Line) bool { return line.Weight() >= record.Telling }
	missing := slices.IndexFunc(e.Added, func(line record.Line) bool { return isTelling(line) && base.count(line) == 0 })
	if created && !base.empty() {
		// The start of a new file has landed, and is now what stands around the rest.
		start := max(missing, 0)
		above := slices.Concat(e.Above, e.Added[:start])
		return record.Edit{At: start, Above: above[max(0, len(above)-surrounding):], Added: e.Added[start:]}, missing >= 0
	}
	if missing >= 0 || base.locate(e, e.Removed).intact() {
		return e, true
	}
	return e, !slices.ContainsFunc(e.Added, isTelling) && !base.locate(e, e.Added).intact()
}

// contained returns the lines that an edit and the change have in common at one place, if those of one are all the other's.
func (p pair) contained(theirs record.Edit, theirLines, ourLines []signed) []signed {
	switch {
	case len(theirLines) == 0 || len(ourLines) == 0:
		return nil
	case within(theirLines, ourLines):
		return theirLines
	case within(ourLines, theirLines):
		return ourLines
	case showsInText(theirs) && p.ours.after().locate(theirs, theirs.Added).intact() && !p.ours.before().locate(theirs, theirs.Added).intact():
		// The edit removes lines of an earlier commit, which a change that has both commits never shows.
		return theirLines
	}
	return nil
}

// editsAt returns those of an act's change at the place of an edit.
func (p pair) editsAt(theirs record.Edit, files []record.FileEdits) []record.Edit {
	var found []record.Edit
	for _, f := range files {
		for _, e := range f.Edits {
			if e.Header == theirs.Header && !e.Fleeting && (e.Header || f.Created || p.samePlace(e, theirs)) {
				found = append(found, e)
			}
		}
	}
	return found
}

// samePlace compares two edits, neither of which is the change's.
func (p pair) samePlace(a, b record.Edit) bool {
	first, second := p.ours.before().locate(a, a.Removed), p.ours.before().locate(b, b.Removed)
	if first.found() && second.found() {
		return first.near(second.span)
	}
	return slices.Equal(a.Above, b.Above) || slices.Equal(a.Below, b.Below)
}
