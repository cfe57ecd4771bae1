package patch

import (
	"iter"
	"strconv"
	"strings"
)

// Hunk is one run of changed lines with their context.
type Hunk struct {
	// Heading is what follows "@@ … @@ ", usually the enclosing function.
	Heading string
	Lines   []Line
}

// Line is one line of a hunk.
type Line struct {
	// Op is '+', '-' or ' '.
	Op byte
	// Text has neither the mark nor the line feed. A carriage return stays.
	Text string
	// Old and New count from 1, and are 0 on the side that lacks the line.
	Old, New int
}

// startsHunk is the Op under which body yields a hunk's header.
const startsHunk = '@'

// body yields the headers and lines of the hunks, each without its first byte.
func (f File) body(yield func(op byte, text string) bool) {
	inHunk := false
	for line := range strings.Lines(f.Text) {
		switch op := line[0]; {
		case strings.HasPrefix(line, opening):
			inHunk = false
		case strings.HasPrefix(line, "@@ "), inHunk && (op == '+' || op == '-' || op == ' '):
			inHunk = true
			if !yield(op, strings.TrimSuffix(line[1:], "\n")) {
				return
			}
		}
	}
}

// Changed yields the added and removed lines in order, each with its mark. It copies no text.
func (f File) Changed() iter.Seq2[byte, string] {
	return func(yield func(byte, string) bool) {
		for op, text := range f.body {
			if (op == '+' || op == '-') && !yield(op, text) {
				return
			}
		}
	}
}

// Hunks returns the file's hunks. A binary file, an empty one and a change of mode have none.
func (f File) Hunks() []Hunk {
	var hunks []Hunk
	var nextOld, nextNew int
	for op, text := range f.body {
		if op == startsHunk {
			ranges, heading, _ := strings.Cut(text, " @@")
			nextOld = startOf(ranges, " -")
			nextNew = startOf(ranges, " +")
			hunks = append(hunks, Hunk{Heading: strings.TrimPrefix(heading, " ")})
			continue
		}
		line := Line{Op: op, Text: text}
		if op != '+' {
			line.Old = nextOld
			nextOld++
		}
		if op != '-' {
			line.New = nextNew
			nextNew++
		}
		hunk := &hunks[len(hunks)-1]
		hunk.Lines = append(hunk.Lines, line)
	}
	return hunks
}

// startOf returns the first line of one side of " -12,3 +14", or 0 if that cannot be read.
func startOf(ranges, side string) int {
	_, number, _ := strings.Cut(ranges, side)
	if end := strings.IndexAny(number, ", "); end >= 0 {
		number = number[:end]
	}
	start, _ := strconv.Atoi(number)
	return start
}
