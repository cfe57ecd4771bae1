package secret

import (
	"slices"
	"strings"
)

// text picks out the lines that a rule must read. Most patterns take milliseconds for each kilobyte,
// and can only match beside one of their keywords.
type text struct {
	content string
	// lower has the same offsets as content.
	lower string
	// starts has the offset of each line, and then the end.
	starts []int
	// known has the lines of the file's earlier versions.
	known map[string]bool
}

// part is some whole lines, with the number of the first.
type part struct {
	text string
	line int
}

func newText(content string, earlier []string) *text {
	lower := []byte(content)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c - 'A' + 'a'
		}
	}
	t := &text{content: content, lower: string(lower), starts: []int{0}, known: map[string]bool{}}
	for line := range strings.Lines(content) {
		t.starts = append(t.starts, t.starts[len(t.starts)-1]+len(line))
	}
	for _, was := range earlier {
		for line := range strings.Lines(was) {
			t.known[line] = true
		}
	}
	return t
}

func (t *text) partsFor(r *rule, path string) []part {
	// A value can stand a few lines after its name.
	const reach = 3
	lines := t.linesWith(r.Keywords)
	if (len(lines) == 0 && len(r.Keywords) > 0) || !r.reads(path) {
		return nil
	}
	if len(r.Keywords) == 0 || r.spansLines() {
		return []part{{t.content, 1}}
	}
	var parts []part
	for len(lines) > 0 {
		first, end := lines[0], lines[0]+1
		for len(lines) > 0 && lines[0] < end {
			end = min(lines[0]+1+reach, len(t.starts)-1)
			lines = lines[1:]
		}
		if run := t.content[t.starts[first]:t.starts[end]]; t.isNew(run) {
			parts = append(parts, part{run, first + 1})
		}
	}
	return parts
}

// linesWith returns the lines that have any of the words, counted from 0 and in order.
func (t *text) linesWith(words []string) []int {
	var lines []int
	for _, word := range words {
		word = strings.ToLower(word)
		for from := 0; ; {
			at := strings.Index(t.lower[from:], word)
			if at < 0 {
				break
			}
			next, _ := slices.BinarySearch(t.starts, from+at+1)
			lines = append(lines, next-1)
			from = t.starts[next]
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (t *text) isNew(run string) bool {
	for line := range strings.Lines(run) {
		if !t.known[line] {
			return true
		}
	}
	return false
}
