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
		made := linesOf(leastContained, at.near()...)
		shared := p.contained(theirs, linesOf(leastContained, theirs), made)
		if len(shared) > 0 {
			p.bond(Contains, p.change.show(shared...), func(saw sight) bool {
				edits := p.editsAt(theirs, saw.files)
				// The target may have another line at the place by now, so the act can lack the line that the objection removed.
				seen := linesOf(leastContained, edits...)
				return within(shared, linesOf(record.Trivial, edits...)) || (within(made, seen) && within(seen, made))
			})
		}
		theirLines := linesOf(p.least, theirs)
		ourLines := linesOf(p.least, at.touching()...)
		if p.akin && len(theirLines) > 0 && len(ourLines) > 0 {
			p.bond(Reworks, p.change.show(ourLines...), func(saw sight) bool { return p.answersRework(saw, theirs, ourLines) })
		}
	}
}

// answersRework reports whether an act has seen all of an edit, or this very rework of it. Another rework
// answers for the place once the target has it, or work that was given up would hold the place for ever.
func (p pair) answersRework(saw sight, theirs record.Edit, ourLines []signed) bool {
	edits := p.editsAt(theirs, saw.files)
	seen := linesOf(p.least, edits...)
	theirLines := linesOf(p.least, theirs)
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
	if within(seen, theirLines) {
		return false
	}
	return saw.Landed || !slices.ContainsFunc(edits, isPending)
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
		rest := record.Edit{At: start, Above: above[max(0, len(above)-surrounding):], Added: e.Added[start:]}
		return rest, missing >= 0
	}
	if missing >= 0 || base.locate(e, e.Removed).intact() {
		return e, true
	}
	if slices.ContainsFunc(e.Added, isTelling) {
		// The target has every telling line that the edit adds.
		return e, false
	}
	return e, !base.locate(e, e.Added).intact()
}

// contained returns the lines that an edit and the change have in common at one place, if either has all
// the lines of the other.
func (p pair) contained(theirs record.Edit, theirLines, ourLines []signed) []signed {
	switch {
	case len(theirLines) == 0 || len(ourLines) == 0:
		return nil
	case within(theirLines, ourLines):
		return theirLines
	case within(ourLines, theirLines):
		return ourLines
	case showsInText(theirs) && p.ours.after().shows(theirs) && !p.ours.before().shows(theirs):
		// The edit removes lines of an earlier commit, which a change that has both commits never shows.
		return theirLines
	}
	return nil
}

// shows reports whether the text reads exactly as an edit leaves it.
func (t *text) shows(e record.Edit) bool { return t.locate(e, e.Added).intact() }

// editsAt returns the edits of an act's change that are at the place of one of the objection's edits.
func (p pair) editsAt(theirs record.Edit, files []record.FileEdits) []record.Edit {
	var found []record.Edit
	for _, f := range files {
		for _, e := range f.Edits {
			if e.Header != theirs.Header || e.Fleeting {
				continue
			}
			if e.Header || f.Created || p.samePlace(e, theirs) {
				found = append(found, e)
			}
		}
	}
	return found
}

// samePlace reports whether two edits, neither of which belongs to the change, are at one place in the file.
func (p pair) samePlace(a, b record.Edit) bool {
	base := p.ours.before()
	first := base.locate(a, a.Removed)
	second := base.locate(b, b.Removed)
	if first.found() && second.found() {
		return first.near(second.span)
	}
	return slices.Equal(a.Above, b.Above) || slices.Equal(a.Below, b.Below)
}
