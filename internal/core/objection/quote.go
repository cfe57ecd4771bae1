package objection

import (
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// Quoted returns what ties one of the objection's findings to a change that has its quote among its own edits.
// A quote is often less than a line, so this compares text. Whether the finding is repaired is another question.
func (o Objection) Quoted(f record.Finding, c *Change) Tie {
	if f.Place == record.InMessage {
		return nil
	}
	theirs := record.FileEdits{Path: record.Path(f.File)}
	isQuotedFile := func(e record.FileEdits) bool { return slices.Contains(names(e), theirs.Path) }
	if i := slices.IndexFunc(o.Edits.Files, isQuotedFile); i >= 0 {
		theirs = o.Edits.Files[i]
	}
	m := &matcher{Objection: o, change: c}
	q := readQuote(f)
	same := c.counterparts(theirs)
	for _, ours := range same {
		m.pair(theirs, ours).matchQuote(q)
	}
	// A reviewer has picked these lines out, so it is enough that they are telling.
	for _, line := range linesOf(record.Telling, theirs.Edits...) {
		for _, ours := range c.byLine[line.hash] {
			if slices.Contains(same, ours) || line.removed || !ours.tells(line) || q.share(line, c) == 0 {
				continue
			}
			if p := m.pair(theirs, ours); p.isNew(line) {
				p.bondByLine(line)
			}
		}
	}
	return m.tie
}

// quote is the heaviest lines of a finding's quote, without their white space.
type quote struct {
	pieces []string
	// traces stand for the pieces of a quote that is erased.
	traces []record.Trace
	weight record.Weight
	place  record.QuoteLocation
}

// TraceQuote returns what Quoted needs of a quote that is about to be erased.
func TraceQuote(f record.Finding) ([]record.Trace, record.Weight) {
	var traces []record.Trace
	q := readQuote(f)
	for _, piece := range q.pieces {
		traces = append(traces, record.TraceOf(piece))
	}
	return traces, q.weight
}

func readQuote(f record.Finding) quote {
	if f.Remains != nil {
		return quote{traces: f.Remains.Heaviest, weight: f.Remains.Weight, place: f.Place}
	}
	q := quote{place: f.Place}
	for text := range strings.Lines(f.Quote) {
		// The quote may have a patch's marks. A piece without its first character is still in the line.
		piece := strings.TrimLeft(patch.Squeeze(text), "+-")
		weight := min(weigh(f.File, strings.TrimLeft(text, "+- \t")), record.Telling)
		if piece == "" || weight < q.weight {
			continue
		}
		if weight > q.weight {
			q.pieces = nil
			q.weight = weight
		}
		q.pieces = append(q.pieces, piece)
	}
	return q
}

// share returns how much of a line of the change is quoted, from 0 to 1.
func (q quote) share(line signed, c *Change) float64 {
	if q.place != record.InPatch && line.removed != (q.place == record.InRemoved) {
		return 0
	}
	text := patch.Squeeze(c.texts[line.hash])
	longest := 0
	for _, piece := range q.pieces {
		if len(piece) > longest && strings.Contains(text, piece) {
			longest = len(piece)
		}
	}
	for _, trace := range q.traces {
		if _, found := trace.In(text); found {
			longest = max(longest, trace.Size)
		}
	}
	return float64(longest) / float64(max(len(text), 1))
}

// matchQuote finds the quote at the place of one of the objection's edits, or anywhere in the file if it is telling.
func (p pair) matchQuote(q quote) {
	// A quote of a word or two is in many a line that has nothing to do with it.
	const telling = 0.3
	var atPlace signedSet
	for _, e := range p.ours.Edits {
		if q.place != record.InRemoved && q.place != record.InPatch && q.wasIn(e, p.change) {
			continue
		}
		for _, line := range linesOf(record.Trivial, e) {
			share := q.share(line, p.change)
			if share == 0 {
				continue
			}
			if atPlace == nil {
				atPlace = p.linesAtPlaces()
			}
			if atPlace[line] || (q.weight == record.Telling && share >= telling && p.isOnly(line)) {
				answers := func(saw sight) bool { return p.have(saw.files, line) || p.sawAll(saw) }
				p.bond(Contains, p.change.show(line), answers)
			}
		}
	}
}

// wasIn reports whether an edit replaces a line that has the quote already, which is then no edit.
func (q quote) wasIn(e record.Edit, c *Change) bool {
	return slices.ContainsFunc(e.Removed, func(line record.Line) bool { return q.share(signed{hash: line.Hash()}, c) > 0 })
}

// isOnly reports whether a changed line is the only one with its text.
func (p pair) isOnly(line signed) bool {
	if line.removed {
		return p.ours.before().count(line.hash) == 1
	}
	return p.isNew(line)
}

// sawAll reports whether an act's change did all to the file that the objection's did, and so had the quote.
func (p pair) sawAll(saw sight) bool {
	lines := linesOf(record.Trivial, p.theirs.Edits...)
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(line signed) bool { return !p.have(saw.files, line) })
}

// linesAtPlaces returns the lines that the change adds or removes where the objection has an edit.
func (p pair) linesAtPlaces() signedSet {
	var edits []record.Edit
	for _, theirs := range p.theirs.Edits {
		if theirs, pending := p.pending(theirs, p.theirs.Created); pending {
			edits = append(edits, p.ours.placeOf(theirs).near()...)
		}
	}
	return setOfSigned(linesOf(record.Trivial, edits...))
}
