package review

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"seconder/internal/core/patch"
)

const (
	// partSize is measured on the text as the prompt shows it, where an escaped byte counts four times.
	partSize = 200_000
	maxParts = 40
)

// ErrTooManyParts refuses a change that is too large to review.
var ErrTooManyParts = fmt.Errorf("the change is past the limit of %d review parts of %d kB", maxParts, partSize/1000)

// File is one file's patch, or a piece of it.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Transient marks a version that the commits add and later remove.
	Transient bool `json:"passing,omitempty"`
	// Fleeting marks a text that has only such lines, of a file that changes anyway.
	Fleeting bool `json:"fleeting,omitempty"`
	// Resume is set by Split on each piece but a file's first. It goes before Text, and says where that starts.
	Resume string `json:"resume,omitempty"`
}

// shown returns the text that a reviewer gets, in whole lines.
func (f File) shown() string { return strings.TrimSuffix(f.Resume+f.Text, "\n") + "\n" }

// Part is what one run of a reviewer is shown.
type Part struct {
	Files []File `json:"files"`
}

// Paths returns each path that the part shows, once and in order. It is never nil.
func (p Part) Paths() []string {
	paths := []string{}
	seen := map[string]bool{}
	for _, f := range p.Files {
		if !seen[f.Path] {
			seen[f.Path] = true
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Split divides files, in order, into parts of about 200 kB. Only a file that is larger than a part
// is divided, and its pieces' texts add up to the whole. There is always at least one part.
func Split(files []File) ([]Part, error) {
	parts := []Part{{}}
	room := partSize
	startPart := func() {
		parts = append(parts, Part{})
		room = partSize
	}
	for _, f := range files {
		need := size(f.Text)
		begun := len(parts[len(parts)-1].Files) > 0
		// A file that must be divided anyway starts in this part, unless little room is left.
		if begun && need > room && (need <= partSize || room < partSize/4) {
			startPart()
		}
		for start := 0; ; {
			if len(parts) > maxParts {
				return nil, ErrTooManyParts
			}
			end := start + fit(f.Text[start:], room)
			piece := f
			piece.Text = f.Text[start:end]
			piece.Resume = resume(f.Text, start)
			last := &parts[len(parts)-1]
			last.Files = append(last.Files, piece)
			if end == len(f.Text) {
				room -= size(piece.Text) + len(f.Path)
				break
			}
			start = end
			startPart()
		}
	}
	return parts, nil
}

// size is the length of text in a prompt, or any number above partSize when it is more than that.
func size(text string) int {
	if len(text) > partSize {
		return len(text)
	}
	return len(patch.Escape(text))
}

// fit returns how much of text goes into room: up to the end of a line, unless that wastes half the room.
func fit(text string, room int) int {
	end := 0
	for left := room; end < len(text); {
		_, width := utf8.DecodeRuneInString(text[end:])
		left -= size(text[end : end+width])
		if left < 0 {
			break
		}
		end += width
	}
	if line := strings.LastIndexByte(text[:end], '\n') + 1; end < len(text) && line > end/2 {
		return line
	}
	return end
}

// resume returns the headers under which text[at:] reads as a patch. In the middle of a line it also
// repeats the line's mark, or the rest of an added line could pass for a removed one.
func resume(text string, at int) string {
	if at == 0 {
		return ""
	}
	header, _, _ := strings.Cut(text[:at], "\n")
	header = cut(header, 10_000) + "\n"
	line := strings.LastIndexByte(text[:at], '\n') + 1
	hunk := strings.LastIndex(text[:line], "\n@@ ") + 1
	if hunk == 0 || (line == at && strings.HasPrefix(text[at:], "@@ ")) {
		return header
	}
	before := text[hunk:line]
	ranges, _, _ := strings.Cut(before, "\n")
	// A line of context straight after the hunk's header has the hunk's first number on both sides.
	first := patch.File{Text: ranges + "\n \n"}.Hunks()[0].Lines[0]
	kept := strings.Count(before, "\n ")
	oldLine := first.Old + kept + strings.Count(before, "\n-")
	newLine := first.New + kept + strings.Count(before, "\n+")
	header += fmt.Sprintf("@@ -%d +%d @@ (continued from the previous part", oldLine, newLine)
	if line < at {
		return header + ", in the middle of a line)\n" + text[line:line+1]
	}
	return header + ")\n"
}

// cut returns the start of text, in whole characters and at most limit bytes.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
