package objection

import (
	"slices"

	"seconder/internal/core/record"
)

// Objection is the edits that something stands against, with what is known of the work that they come from.
type Objection struct {
	Edits   record.Edits
	Origins []Origin
	// Acts are the acts whose actors were shown the objection.
	Acts []Act
}

// Act is a clearance, a waiver or a release, with the edits of the change that it was given on.
type Act struct {
	ID    string
	Edits record.Edits
	// Landed is set when the target's history is known to hold that change.
	Landed bool
}

// Origin is where a version of some work was made, and by whom.
type Origin struct {
	// Owner is whose clone Branch is in, where many clones share a ledger.
	Owner, Branch string
	Issue         string
	Authors       []record.Caller
}

// OriginOf returns where a candidate comes from.
func OriginOf(c *record.Candidate) Origin {
	return Origin{
		Owner:   c.Proposal.Owner,
		Branch:  c.Proposal.Branch,
		Issue:   c.Proposal.Issue,
		Authors: append([]record.Caller{c.By}, c.Authors...),
	}
}

// Akin reports whether two pieces of work share a branch or an author.
func Akin(ours, theirs []Origin) bool {
	return anyPair(ours, theirs, func(a, b Origin) bool {
		sameBranch := a.Branch != "" && a.Branch == b.Branch && a.Owner == b.Owner
		return sameBranch || anyPair(a.Authors, b.Authors, func(x, y record.Caller) bool {
			// On a git server every pusher is the same plain process, and only the owner tells them apart.
			if x.Kind == record.CallerProcess && x.Token == "" && a.Owner != b.Owner {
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
	m := &matcher{Objection: o, change: c, least: leastWeight(o.Edits), akin: akin}
	forIssue := sameIssue(o.Origins, c.Origins)
	for _, theirs := range o.Edits.Files {
		same := c.counterparts(theirs)
		for _, ours := range same {
			p := m.pair(theirs, ours)
			p.matchLines()
			p.matchPlaces()
			if forIssue {
				p.bond(SameIssue, "", func(saw sight) bool { return len(saw.files) > 0 })
			}
		}
		m.matchElsewhere(theirs, same)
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
	// least is the weight from which the objection's lines count.
	least record.Weight
	// akin is set when the two share a branch or an author.
	akin bool
	tie  Tie
	// actLines caches the lines that each act's change adds and removes, by the file.
	actLines map[*record.Edit]signedSet
}

// pair is one file that an objection and a change both edit.
type pair struct {
	*matcher
	theirs record.FileEdits
	ours   *file
	seen   []sight
	// elsewhere is set when the two are different files, and only some lines are in both.
	elsewhere bool
}

// sight is what an act's change did to one file.
type sight struct {
	Act
	files []record.FileEdits
}

func (m *matcher) pair(theirs record.FileEdits, ours *file) pair {
	p := pair{matcher: m, theirs: theirs, ours: ours}
	known := slices.Concat(names(theirs), names(ours.FileEdits))
	for _, act := range m.Acts {
		var files []record.FileEdits
		for _, f := range act.Edits.Files {
			// Whoever let a line pass through history has not let it stay.
			if f.Transient && !ours.Transient {
				continue
			}
			if slices.Contains(known, f.Path) || slices.Contains(known, f.From) {
				files = append(files, f)
			}
		}
		p.seen = append(p.seen, sight{Act: act, files: files})
	}
	return p
}

// bond adds a bond to the tie, with the acts that answer it.
func (p pair) bond(kind Kind, line string, answers func(sight) bool) {
	b := Bond{Kind: kind, Path: string(p.ours.Path), Line: line, Elsewhere: p.elsewhere}
	for _, saw := range p.seen {
		if answers(saw) {
			b.Answered = append(b.Answered, saw.ID)
		}
	}
	p.tie = p.tie.with(b)
}

// bondByLine adds a bond that an act answers by having that line in either file of the pair.
func (p pair) bondByLine(line signed) {
	p.bond(Contains, p.change.show(line), func(saw sight) bool { return p.have(saw.files, line) })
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
		key := &f.Edits[0]
		if m.actLines[key] == nil {
			m.actLines[key] = setOfSigned(linesOf(record.Trivial, f.Edits...))
		}
		return m.actLines[key][line]
	})
}
