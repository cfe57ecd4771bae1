package objection

import (
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// text is a file as the hashes of its lines, between two edges.
type text struct {
	lines record.Lines
	// at gives each line's indexes in lines.
	at map[record.Line][]int
}

func textOf(lines record.Lines) *text {
	t := &text{lines: slices.Concat(record.Lines{edge}, lines, record.Lines{edge}), at: map[record.Line][]int{}}
	for i, line := range t.lines {
		t.at[line.Hash()] = append(t.at[line.Hash()], i)
	}
	return t
}

func readText(content string) *text {
	var lines record.Lines
	for line := range strings.Lines(content) {
		lines = append(lines, hash(line))
	}
	return textOf(lines)
}

func (t *text) count(line record.Line) int { return len(t.at[line.Hash()]) }

func (t *text) empty() bool { return len(t.lines) == 2 }

// onlyFillerBetween reports whether two spans meet, or are parted by nothing but blank lines and closing brackets.
func (t *text) onlyFillerBetween(a, b span) bool {
	for i := max(0, min(a.to, b.to)); i < max(a.from, b.from) && i+1 < len(t.lines); i++ {
		if !isFiller(t.lines[i+1]) {
			return false
		}
	}
	return true
}

func isFiller(line record.Line) bool {
	return slices.ContainsFunc([]string{"", "}", ")", "]"}, func(filler string) bool { return hash(filler) == line.Hash() })
}

// after returns the text as some edits leave it, and where each of them is then.
func (t *text) after(edits []record.Edit) (*text, []span) {
	var lines record.Lines
	old := t.lines[1 : len(t.lines)-1]
	spans := make([]span, len(edits))
	copied := 0
	for i, e := range edits {
		if e.Header || e.Fleeting {
			continue
		}
		start := min(max(e.At, copied), len(old))
		lines = append(lines, old[copied:start]...)
		spans[i] = span{len(lines), len(lines) + len(e.Added)}
		lines = append(lines, e.Added...)
		copied = min(start+len(e.Removed), len(old))
	}
	return textOf(append(lines, old[copied:]...)), spans
}

// span is some lines of a file, counted from 0. An empty one is the gap between two lines.
type span struct{ from, to int }

// near reports whether one span reaches into the surroundings of the other.
func (s span) near(other span) bool {
	return s.from < other.to+surrounding && other.from < s.to+surrounding
}

// location is where an edit belongs in a text.
type location struct {
	span
	// score is how much of the edit's surroundings is there, out of most.
	score, most int
	// anchored is set when the line before or after the edit is still there, or its own first line.
	anchored bool
}

// found reports whether enough of the surroundings is there. It allows for one side of them having changed since.
func (l location) found() bool { return l.score > 0 && 5*l.score >= 2*l.most }

// intact reports whether the text reads there exactly as it did for the edit.
func (l location) intact() bool { return l.found() && l.score == l.most }

// likerThan reports whether l has a greater share of its surroundings than other has.
func (l location) likerThan(other location) bool { return l.score*other.most > other.score*l.most }

// locate returns where the text is most like some lines with an edit's surroundings.
// Of equal places it takes the one nearest to where the edit was.
func (t *text) locate(e record.Edit, middle record.Lines) location {
	// The start of a long edit says where it is. All of it would only cost time.
	const longest = 12
	window := slices.Concat(e.Above, middle[:min(len(middle), longest)])
	if len(middle) <= longest {
		window = append(window, e.Below...)
	}
	var best location
	scores := map[int]int{} // Each line at which the edit could start has a score.
	for offset, line := range window {
		worth := 3
		if line.Weight() == record.Trivial {
			worth = 1
		}
		best.most += worth
		for _, index := range t.at[line.Hash()] {
			scores[index-offset+len(e.Above)-1] += worth
		}
	}
	// Of two places that are equally far away, the earlier counts as the nearer.
	distance := func(from int) int { return max(2*(from-e.At), 2*(e.At-from)-1) }
	for from, score := range scores {
		if score > best.score || (score == best.score && distance(from) < distance(best.from)) {
			best.span = span{from, from + len(middle)}
			best.score = score
		}
	}
	for _, offset := range []int{len(e.Above) - 1, len(e.Above), len(e.Above) + len(middle)} {
		index := best.from + 1 + offset - len(e.Above)
		inBoth := offset >= 0 && offset < len(window) && index >= 0 && index < len(t.lines)
		if inBoth && t.lines[index].Hash() == window[offset].Hash() {
			best.anchored = true
		}
	}
	return best
}

// place is where another change's edit is in one of the texts of a file, with the file's own edits in that text.
type place struct {
	in *text
	location
	edits []record.Edit
	spans []span
}

// placeOf finds another change's edit in the file. A header is in no text, and is the place of the file's own header.
func (f *file) placeOf(theirs record.Edit) place {
	if theirs.Fleeting {
		return place{}
	}
	p := place{edits: f.Edits}
	if theirs.Header {
		return p
	}
	p.in = f.before()
	p.location = p.in.locate(theirs, theirs.Removed)
	for _, e := range f.Edits {
		p.spans = append(p.spans, span{e.At, e.At + len(e.Removed)})
	}
	if p.intact() {
		return p
	}
	// Their edit may have been made on top of lines that this change brings too.
	after := f.after().locate(theirs, theirs.Removed)
	if after.intact() && showsInText(theirs) {
		return place{in: f.after()}
	}
	if made := f.after().locate(theirs, theirs.Added); made.likerThan(after) {
		after = made
	}
	if after.found() && after.likerThan(p.location) {
		return place{in: f.after(), location: after, edits: f.Edits, spans: f.resultSpans}
	}
	return p
}

// showsInText reports whether a text tells if the edit has been made. One of only white space or a trailing comment
// reads the same either way, and only a change's own edits can tell.
func showsInText(e record.Edit) bool {
	return !e.Header && !slices.EqualFunc(e.Removed, e.Added, func(a, b record.Line) bool { return a.Hash() == b.Hash() })
}

// near returns the file's edits that reach into the place's surroundings.
func (p place) near() []record.Edit { return p.where(p.span.near) }

// touching returns the file's edits that overlap the place or are next to it. A place whose nearest lines have
// all changed since is not known to the line, and nothing touches it.
func (p place) touching() []record.Edit {
	return p.where(func(s span) bool { return p.anchored && p.span.near(s) && p.in.onlyFillerBetween(p.span, s) })
}

// where returns the file's edits whose spans pass a test. At a place that is a header, it returns the file's header.
func (p place) where(isThere func(span) bool) []record.Edit {
	var found []record.Edit
	for i, e := range p.edits {
		atHeader := p.in == nil && e.Header
		inText := p.in != nil && !e.Header && !e.Fleeting
		if atHeader || (inText && p.found() && isThere(p.spans[i])) {
			found = append(found, e)
		}
	}
	return found
}
