package objection

import (
	"slices"

	"seconder/internal/core/record"
)

// signed is a line with what a change does to it.
type signed struct {
	hash    record.Line
	removed bool
}

type signedSet map[signed]bool

func setOfSigned(lines []signed) signedSet {
	set := make(signedSet, len(lines))
	for _, line := range lines {
		set[line] = true
	}
	return set
}

// linesOf returns the lines of some edits that have at least a weight, each edit's added ones first.
func linesOf(least record.Weight, edits ...record.Edit) []signed {
	var lines []signed
	for _, e := range edits {
		for _, line := range e.Added {
			if line.Weight() >= least {
				lines = append(lines, signed{hash: line.Hash()})
			}
		}
		for _, line := range e.Removed {
			if line.Weight() >= least {
				lines = append(lines, signed{hash: line.Hash(), removed: true})
			}
		}
	}
	return lines
}

// within reports whether all of some lines are among others.
func within(some, others []signed) bool {
	set := setOfSigned(others)
	return !slices.ContainsFunc(some, func(line signed) bool { return !set[line] })
}

// show returns the first of some lines that the change has, as a patch would mark it, or "" if it has none of them.
func (c *Change) show(lines ...signed) string {
	for _, line := range lines {
		text, ok := c.texts[line.hash]
		if !ok {
			continue
		}
		if line.removed {
			return "- " + excerpt(text)
		}
		return "+ " + excerpt(text)
	}
	return ""
}
