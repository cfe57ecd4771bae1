package review

import (
	"cmp"
	"slices"
	"strings"

	"seconder/internal/core/patch"
)

// view is some lines, flattened into one text so that a quote is found however it is wrapped.
type view struct {
	text strings.Builder
	// lines are the lines that count: a match has to touch one. The rest of the text is their context.
	lines []viewLine
}

type viewLine struct{ start, end, number int }

func (v *view) add(text string, number int, counts bool) {
	start := v.text.Len()
	v.text.WriteString(flatten(text))
	end := v.text.Len()
	if counts && end > start {
		v.lines = append(v.lines, viewLine{start: start, end: end, number: number})
	}
}

// find returns the first line that counts in the match nearest to line near.
func (v *view) find(flat string, near int) (number int, found bool) {
	text := v.text.String()
	for from := 0; ; {
		at := strings.Index(text[from:], flat)
		if at < 0 {
			return number, found
		}
		at += from
		next, _ := slices.BinarySearchFunc(v.lines, at+1, func(l viewLine, end int) int { return cmp.Compare(l.end, end) })
		if next == len(v.lines) {
			return number, found
		}
		line := v.lines[next]
		if line.start >= at+len(flat) {
			from = line.start - len(flat) + 1
			continue
		}
		if !found || distance(line.number, near) < distance(number, near) {
			number, found = line.number, true
		}
		if line.number >= near {
			return number, found
		}
		from = max(line.end, at+len(flat))
	}
}

func distance(a, b int) int { return max(a-b, b-a) }

func textView(text string) *view {
	v, number := &view{}, 0
	for line := range strings.Lines(text) {
		number++
		v.add(line, number, true)
	}
	return v
}

// side picks lines of a patch by their marks: those that a view holds, and those that count.
// The zero side is the patch's own text, with its headers.
type side struct {
	holds, counts string
	// marked keeps each line's mark in the text.
	marked bool
}

// changedFile is a file's patch, with each view made when it is first needed.
type changedFile struct {
	patch.File
	views map[side]*view
}

func (f *changedFile) view(s side) *view {
	if v := f.views[s]; v != nil {
		return v
	}
	v := f.newView(s)
	if f.views == nil {
		f.views = map[side]*view{}
	}
	f.views[s] = v
	return v
}

func (f *changedFile) newView(s side) *view {
	v := &view{}
	if s == (side{}) {
		v.add(f.Text, 0, true)
		return v
	}
	for _, hunk := range f.Hunks() {
		for _, line := range hunk.Lines {
			op := string(line.Op)
			if !strings.Contains(s.holds, op) {
				continue
			}
			text := line.Text
			if s.marked {
				text = op + text
			}
			v.add(text, cmp.Or(line.New, line.Old), strings.Contains(s.counts, op))
		}
	}
	return v
}

// search looks for a quote in one kind of place in a file's patch, and returns its line.
type search func(f *changedFile, r reading, near int) (int, bool)

func (f *changedFile) find(r reading, near int, sides ...side) (int, bool) {
	for _, s := range sides {
		if number, ok := f.view(s).find(r.flat, near); ok {
			return number, true
		}
	}
	return 0, false
}

// inAdded finds added lines, quoted with or without the context between them.
func inAdded(f *changedFile, r reading, near int) (int, bool) {
	if r.minus {
		return 0, false
	}
	return f.find(r, near, side{holds: "+ ", counts: "+"}, side{holds: "+", counts: "+"})
}

func inRemoved(f *changedFile, r reading, near int) (int, bool) {
	if r.plus {
		return 0, false
	}
	return f.find(r, near, side{holds: "- ", counts: "-"}, side{holds: "-", counts: "-"})
}

// inHunks finds lines of any kind, in the patch's order.
func inHunks(f *changedFile, r reading, near int) (int, bool) {
	if r.plus != r.minus {
		return 0, false
	}
	if r.plus {
		// Without its mark, a removed line would still be found once it is put back.
		return f.view(side{holds: "+- ", counts: "+- ", marked: true}).find(r.marked, near)
	}
	return f.find(r, near, side{holds: "+- ", counts: "+- "})
}

// inText finds the patch's own text, headers and marks included, where there is no line to give.
func inText(f *changedFile, r reading, _ int) (int, bool) {
	if r.plus || r.minus {
		return 0, false
	}
	return f.find(r, 0, side{})
}
