package objection

import (
	"slices"

	"seconder/internal/core/record"
)

// matchLines finds the telling lines that the objection and the change both add to the file, or both remove from it.
func (p pair) matchLines() {
	for _, e := range p.theirs.Edits {
		var atPlace signedSet
		for _, line := range linesOf(record.Telling, e) {
			if !p.ours.tells(line) {
				continue
			}
			if atPlace == nil {
				atPlace = setOfSigned(linesOf(record.Telling, p.ours.placeOf(e).near()...))
			}
			if line.removed || atPlace[line] || p.isNew(line) {
				p.bondByLine(line)
			}
		}
	}
}

// isNew reports whether the target still has an added line nowhere.
func (p pair) isNew(line signed) bool { return !p.change.isFamiliar(line.hash, p.theirs.Path, p.ours) }

// tells reports whether the file's change has a line that is telling here too. It is not if the file has it
// besides, since the same words are then at home in more than one place.
func (f *file) tells(line signed) bool {
	if line.removed {
		return f.removed[line.hash] >= record.Telling && f.before().count(line.hash) == 1
	}
	return f.added[line.hash] >= record.Telling && f.before().count(line.hash) == 0
}

// matchElsewhere finds the objection's edits that the change makes in other files than those in same.
func (m *matcher) matchElsewhere(theirs record.FileEdits, same []*file) {
	for _, e := range theirs.Edits {
		var others []*file
		for _, line := range e.Added {
			if line.Weight() == record.Distinct {
				others = appendNew(others, m.change.byLine[line.Hash()]...)
			}
		}
		for _, ours := range others {
			if !slices.Contains(same, ours) {
				m.pair(theirs, ours).matchMoved(e)
			}
		}
	}
}

// matchMoved looks for an edit in a file of another name. One distinct line is enough if the two changes are akin.
// Strangers can hit on one idiom, so their change must have most of the edit, or three lines of it.
func (p pair) matchMoved(e record.Edit) {
	const enough = 3
	p.elsewhere = true
	telling := linesOf(record.Telling, record.Edit{Added: e.Added})
	shared := slices.DeleteFunc(slices.Clone(telling), func(line signed) bool { return !p.ours.tells(line) })
	suffices := func() bool { return p.akin || len(shared) >= enough || 2*len(shared) > len(telling) }
	// The target is searched last, since that is what takes time.
	if !suffices() {
		return
	}
	shared = slices.DeleteFunc(shared, func(line signed) bool { return !p.isNew(line) })
	distinct := slices.ContainsFunc(shared, func(line signed) bool { return p.ours.added[line.hash] == record.Distinct })
	if !distinct || !suffices() {
		return
	}
	for _, line := range shared {
		p.bondByLine(line)
	}
}
