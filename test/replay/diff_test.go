package replay

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// edit is a line that a change adds or removes, without its white space.
type edit struct {
	removed bool
	text    string
}

func (e edit) String() string {
	if e.removed {
		return "- " + e.text
	}
	return "+ " + e.text
}

// place is the lines of a file from start up to end, counted from 0. It is empty where lines are only inserted.
type place struct {
	file       string
	start, end int
}

// touches reports whether two places overlap or abut, which is when git would call edits to them a conflict.
func (p place) touches(other place) bool {
	return p.file == other.file && p.start <= other.end && other.start <= p.end
}

// hunk replaces the lines at a place with others. Each line keeps its line end.
type hunk struct {
	place
	removed, added []string
}

func (h hunk) edits() []edit {
	var edits []edit
	for _, line := range h.removed {
		edits = append(edits, edit{removed: true, text: squeeze(line)})
	}
	for _, line := range h.added {
		edits = append(edits, edit{text: squeeze(line)})
	}
	return edits
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), " ") }

// diff is what a change does. Its hunks name a renamed file by its old name.
type diff struct {
	hunks   []hunk
	renamed map[string]string
	created []string
	deleted []string
	binary  bool
}

func (d diff) edits() []edit {
	var edits []edit
	for _, h := range d.hunks {
		edits = append(edits, h.edits()...)
	}
	return edits
}

func (r *replay) diff(from, to string) diff {
	return parseDiff(r.git.Run("git", "-c", "core.quotePath=false", "diff", "-M", "-U0", "--no-prefix", from, to).Exits(0).Stdout)
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

// parseDiff reads a patch that has no context and no prefixes.
func parseDiff(patch string) diff {
	d := diff{renamed: map[string]string{}}
	lines := slices.Collect(strings.Lines(patch))
	take := func(count int) []string {
		var taken []string
		for range count {
			line := lines[0][1:]
			lines = lines[1:]
			if len(lines) > 0 && strings.HasPrefix(lines[0], `\`) {
				line = strings.TrimSuffix(line, "\n")
				lines = lines[1:]
			}
			taken = append(taken, line)
		}
		return taken
	}
	var file string
	for len(lines) > 0 {
		line := strings.TrimRight(lines[0], "\t\n")
		lines = lines[1:]
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case word == "---":
			file = rest
		case word == "+++" && file == "/dev/null":
			file = rest
			d.created = append(d.created, file)
		case word == "+++" && rest == "/dev/null":
			d.deleted = append(d.deleted, file)
		case strings.HasPrefix(line, "rename from "):
			file = strings.TrimPrefix(rest, "from ")
		case strings.HasPrefix(line, "rename to "):
			d.renamed[file] = strings.TrimPrefix(rest, "to ")
		case word == "Binary":
			d.binary = true
		case word == "@@":
			numbers := hunkHeader.FindStringSubmatch(line)
			h := hunk{place: place{file: file, start: number(numbers[1])}}
			h.removed = take(number(numbers[2]))
			h.added = take(number(numbers[3]))
			if len(h.removed) > 0 {
				h.start--
			}
			h.end = h.start + len(h.removed)
			d.hunks = append(d.hunks, h)
		}
	}
	return d
}

// number reads a number of a hunk's header, where a missing one is 1.
func number(digits string) int {
	n, _ := strconv.Atoi(cmp.Or(digits, "1"))
	return n
}

// follow returns where a place is once the change is made. A place that the change rewrites takes in the new lines.
func (d diff) follow(p place) place {
	moved := place{file: cmp.Or(d.renamed[p.file], p.file), start: p.start, end: p.end}
	for _, h := range d.hunks {
		growth := len(h.added) - len(h.removed)
		switch {
		case h.file != p.file:
		case h.end <= p.start:
			moved.start += growth
			moved.end += growth
		case h.start < p.end:
			moved.start -= max(0, p.start-h.start)
			moved.end += max(0, h.end-p.end) + growth
		}
	}
	return moved
}

// patched returns a file's text with some of its hunks applied. The hunks are in order.
func patched(text string, hunks []hunk) string {
	lines := slices.Collect(strings.Lines(text))
	for _, h := range slices.Backward(hunks) {
		lines = slices.Replace(lines, h.start, h.end, h.added...)
	}
	return strings.Join(lines, "")
}
