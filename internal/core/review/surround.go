package review

import (
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/patch"
)

// Excerpt is an unbroken run of lines from a changed file, as the change leaves it.
type Excerpt struct {
	Path string `json:"path"`
	// First is the number of its first line.
	First int    `json:"first"`
	Text  string `json:"text"`
}

// excerptFrame is about what the fence and the heading of an excerpt take, apart from its path.
const excerptFrame = 140

// Size is how many bytes of a prompt the excerpt takes.
func (e Excerpt) Size() int { return excerptFrame + size(e.Path) + size(e.Text) }

// shown returns the excerpt as a prompt has it. It has no line numbers beside the code, since a reviewer
// would copy them into its quotes.
func (e Excerpt) shown() string {
	last := e.First + strings.Count(strings.TrimSuffix(e.Text, "\n"), "\n")
	return fmt.Sprintf("%s, lines %d to %d:\n%s", oneLine(e.Path), e.First, last, e.Text)
}

// lineRange is from one line, counted from 0, up to another.
type lineRange struct{ from, to int }

// Surround returns as much of content, the file after the change, as fits in room: all of it, or
// the same number of lines around each hunk. It returns nothing that would only repeat the patch.
func Surround(f File, content string, room int) []Excerpt {
	lines := slices.Collect(strings.Lines(content))
	hunks := hunkRanges(f, len(lines))
	for _, reach := range []int{len(lines), 400, 200, 100, 50, 25, 12, 6} {
		ranges := widen(hunks, reach, len(lines))
		if slices.Equal(ranges, hunks) {
			return nil
		}
		var excerpts []Excerpt
		left := room
		for _, r := range ranges {
			e := Excerpt{Path: f.Path, First: r.from + 1, Text: strings.Join(lines[r.from:r.to], "")}
			excerpts = append(excerpts, e)
			left -= e.Size()
		}
		if left >= 0 {
			return excerpts
		}
	}
	return nil
}

// hunkRanges returns the lines of the new file, among its first count, that the patch shows.
func hunkRanges(f File, count int) []lineRange {
	var ranges []lineRange
	for _, hunk := range (patch.File{Text: f.shown()}).Hunks() {
		kept := slices.DeleteFunc(hunk.Lines, func(l patch.Line) bool { return l.New == 0 || l.New > count })
		if len(kept) > 0 {
			ranges = append(ranges, lineRange{kept[0].New - 1, kept[len(kept)-1].New})
		}
	}
	return ranges
}

// widen adds reach lines on both sides of each range, within a file of count lines, and joins the ranges that meet.
func widen(ranges []lineRange, reach, count int) []lineRange {
	var wide []lineRange
	for _, r := range ranges {
		r = lineRange{max(r.from-reach, 0), min(r.to+reach, count)}
		if last := len(wide) - 1; last >= 0 && r.from <= wide[last].to {
			wide[last].to = max(wide[last].to, r.to)
		} else {
			wide = append(wide, r)
		}
	}
	return wide
}
