package objection

import (
	"slices"

	"seconder/internal/record"
)

// Objection is the edits that something stands against, with what is known of the work that they come from.
type Objection struct {
	Edits   record.Edits
	Origins []Origin
	// Acts are those whose actors were shown the objection.
	Acts []Act
}

// Act is a clearance, a waiver or a release, with the edits of the change that it was given on.
type Act struct {
	ID    string
	Edits record.Edits
}

// Origin is where a version of some work was made, and by whom.
type Origin struct {
	// Owner is whose clone Branch is in, where many clones share a ledger.
	Owner, Branch string
	Issue         string
	Authors       []record.Seat
}

// OriginOf returns where a candidate comes from.
func OriginOf(c *record.Candidate) Origin {
	return Origin{Owner: c.Proposal.Owner, Branch: c.Proposal.Branch, Issue: c.Proposal.Issue, Authors: append([]record.Seat{c.By}, c.Authors...)}
}

// Akin reports whether two pieces of work share a branch or an author.
func Akin(ours, theirs []Origin) bool {
	return anyPair(ours, theirs, func(a, b Origin) bool {
		sameBranch := a.Branch != "" && a.Branch == b.Branch && a.Owner == b.Owner
		return sameBranch || anyPair(a.Authors, b.Authors, func(x, y record.Seat) bool {
			// On a git server every pusher is the same plain process, and only the owner tells them apart.
			if x.Kind == record.SeatProcess && x.Token == "" && a.Owner != b.Owner {
				return false
			}
			return x.ActsFor(y) || y.ActsFor(x)
		})
	})
}

func sameIssue(ours, theirs []Origin) bool {
	return anyPair(ours, theirs, func(a, b Origin) bool { return a.Issue != "" && a.Issue == b.Issue })
}

func anyPair[T any](some, others []T, match func(T, T) bool) bool {
	return slices.ContainsFunc(some, func(a T) bool {
		return slices.ContainsFunc(others, func(b T) bool { return match(a, b) })
	})
}

// On returns what ties the objection to a change, which is nothing if it does not bear on it.
func (o Objection) On(c *Change) Tie {
	return o.match(c, Akin(o.Origins, c.Origins))
}

// Near reports whether the objection would bear on the change if the two had an author in common.
// If not, nothing more need be read about it.
func (o Objection) Near(c *Change) bool { return len(o.match(c, true)) > 0 }

func (o Objection) match(c *Change, akin bool) Tie {
	m := &matcher{Objection: o, change: c, least: leastWeight(o.Edits)}
	forIssue := sameIssue(o.Origins, c.Origins)
	for _, theirs := range o.Edits.Files {
		same := c.counterparts(theirs)
		for _, ours := range same {
			p := m.pair(theirs, ours)
			p.matchLines()
			p.matchPlaces(akin)
			if forIssue {
				p.bond(SameIssue, "", func(files []record.FileEdits) bool { return len(files) > 0 })
			}
		}
		if o.Edits.Compared {
			m.matchElsewhere(theirs, same)
		}
	}
	return m.tie
}

// leastWeight returns the weight from which lines count: plain, unless the edits have nothing so heavy.
func leastWeight(edits record.Edits) record.Weight {
	heaviest := record.Trivial
	for e := range each(edits) {
		for _, line := range slices.Concat(e.Removed, e.Added) {
			heaviest = max(heaviest, line.Weight())
		}
	}
	return min(heaviest, record.Plain)
}

// matcher collects the bonds between one objection and one change.
type matcher struct {
	Objection
	change *Change
	least  record.Weight
	tie    Tie
	// actLines caches the lines that each act's change adds and removes, by the file.
	actLines map[*record.Edit]signedSet
}

// pair is one file that an objection and a change both edit.
type pair struct {
	*matcher
	theirs record.FileEdits
	ours   *file
	// seen has, for each act, what its change did to this file.
	seen [][]record.FileEdits
}

func (m *matcher) pair(theirs record.FileEdits, ours *file) pair {
	p := pair{matcher: m, theirs: theirs, ours: ours}
	known := slices.Concat(names(theirs), names(ours.FileEdits))
	for _, act := range m.Acts {
		var files []record.FileEdits
		for _, f := range act.Edits.Files {
			if slices.Contains(known, f.Path) || slices.Contains(known, f.From) {
				files = append(files, f)
			}
		}
		p.seen = append(p.seen, files)
	}
	return p
}

// bond adds one to the tie. answers is given what an act's change did to the file.
func (p pair) bond(kind Kind, line string, answers func([]record.FileEdits) bool) {
	b := Bond{Kind: kind, Path: string(p.ours.Path), Line: line}
	for i, act := range p.Acts {
		if answers(p.seen[i]) {
			b.Answered = append(b.Answered, act.ID)
		}
	}
	p.tie = p.tie.with(b)
}

// bondByLine adds a bond that an act answers by having that line in the file.
func (p pair) bondByLine(line signed) {
	p.bond(Contains, p.change.show(line), func(files []record.FileEdits) bool { return p.have(files, line) })
}

// have reports whether some files of an act's change add or remove a line.
func (m *matcher) have(files []record.FileEdits, line signed) bool {
	if m.actLines == nil {
		m.actLines = map[*record.Edit]signedSet{}
	}
	return slices.ContainsFunc(files, func(f record.FileEdits) bool {
		if len(f.Edits) == 0 {
			return false
		}
		if m.actLines[&f.Edits[0]] == nil {
			m.actLines[&f.Edits[0]] = setOfSigned(linesOf(record.Trivial, f.Edits...))
		}
		return m.actLines[&f.Edits[0]][line]
	})
}

// matchLines finds the telling lines that both add to the file, or both remove from it.
func (p pair) matchLines() {
	for _, e := range p.theirs.Edits {
		for _, line := range linesOf(record.Telling, e) {
			if p.ours.tells(line) {
				p.bondByLine(line)
			}
		}
	}
}

// tells reports whether the file's change has a line that is telling here too. It is not if the file has it
// besides, since the same words are then at home in more than one place.
func (f *file) tells(line signed) bool {
	if line.removed {
		return f.removed[line.hash].weight >= record.Telling && f.before().count(line.hash) == 1
	}
	return f.added[line.hash].weight >= record.Telling && f.before().count(line.hash) == 0
}

// matchElsewhere finds the distinct lines that the change adds to files other than their own.
func (m *matcher) matchElsewhere(theirs record.FileEdits, same []*file) {
	for _, line := range linesOf(record.Distinct, theirs.Edits...) {
		for _, ours := range m.change.byLine[line.hash] {
			if line.removed || slices.Contains(same, ours) || !ours.tells(line) {
				continue
			}
			b := Bond{Kind: Contains, Path: string(ours.Path), Line: m.change.show(line)}
			for _, act := range m.Acts {
				if m.have(act.Edits.Files, line) {
					b.Answered = append(b.Answered, act.ID)
				}
			}
			m.tie = m.tie.with(b)
		}
	}
}

// matchPlaces compares each of the objection's edits with what the change does at its place.
func (p pair) matchPlaces(akin bool) {
	for _, theirs := range p.theirs.Edits {
		theirs, pending := p.pending(theirs)
		theirLines := linesOf(p.least, theirs)
		if !pending || len(theirLines) == 0 {
			continue
		}
		ourLines := linesOf(p.least, p.ours.editsAt(theirs)...)
		if len(ourLines) == 0 {
			continue
		}
		answeredBy := func(test func(saw []signed) bool) func([]record.FileEdits) bool {
			return func(files []record.FileEdits) bool { return test(p.sawAt(theirs, files)) }
		}
		if shared := p.contained(theirs, theirLines, ourLines); len(shared) > 0 {
			p.bond(Contains, p.change.show(shared...), answeredBy(func(saw []signed) bool { return within(shared, saw) }))
		}
		if akin {
			// Whoever saw all of the edit, or a rework of it, has answered for the place. Whoever saw a part has answered for that part.
			p.bond(Reworks, p.change.show(ourLines...), answeredBy(func(saw []signed) bool {
				return within(theirLines, saw) || !within(saw, theirLines) || within(ourLines, saw)
			}))
		}
	}
}

// pending returns what the target lacks of an edit, and whether it lacks any.
func (p pair) pending(e record.Edit) (record.Edit, bool) {
	if e.Header {
		return e, true
	}
	base := p.ours.before()
	isTelling := func(line record.Line) bool { return line.Weight() >= record.Telling }
	missing := slices.IndexFunc(e.Added, func(line record.Line) bool { return isTelling(line) && base.count(line) == 0 })
	if p.theirs.Created && !base.empty() {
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
	case within(theirLines, ourLines):
		return theirLines
	case within(ourLines, theirLines):
		return ourLines
	case !theirs.Header && p.ours.after().locate(theirs, theirs.Added).intact() && !p.ours.before().locate(theirs, theirs.Added).intact():
		// The edit removes lines of an earlier commit, which a change that has both commits never shows.
		return theirLines
	}
	return nil
}

// sawAt returns the lines that an act's change added and removed at the place of an edit.
func (p pair) sawAt(theirs record.Edit, files []record.FileEdits) []signed {
	var saw []signed
	for _, f := range files {
		for _, e := range f.Edits {
			if e.Header == theirs.Header && (e.Header || f.Created || p.samePlace(e, theirs)) {
				saw = append(saw, linesOf(p.least, e)...)
			}
		}
	}
	return saw
}

// samePlace compares two edits, neither of which is the change's.
func (p pair) samePlace(a, b record.Edit) bool {
	first, second := p.ours.before().locate(a, a.Removed), p.ours.before().locate(b, b.Removed)
	if first.found() && second.found() {
		return first.near(second.span)
	}
	return slices.Equal(a.Above, b.Above) || slices.Equal(a.Below, b.Below)
}
