package review

import (
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// QuoteTrace is equal for two findings with the same quote, white space aside, whether or not they are erased.
func QuoteTrace(f record.Finding) record.Trace {
	if f.Remains != nil {
		return f.Remains.Quote
	}
	return record.TraceOf(patch.Squeeze(f.Quote))
}

// TraceLines returns what Occurs needs of a quote that is about to be erased.
func TraceLines(quote string) []record.QuoteLine {
	var traced []record.QuoteLine
	for i, piece := range strings.Split(quote, elision) {
		if i > 0 {
			traced = append(traced, record.QuoteLine{Mark: strings.TrimSpace(elision)})
		}
		lines := strings.Split(piece, "\n")
		// Without its spaces a header would be taken for code.
		code := slices.DeleteFunc(slices.Clone(lines), isHeader)
		if flatten(strings.Join(code, "")) != "" {
			lines = code
		}
		for _, line := range lines {
			mark := ""
			if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
				mark = line[:1]
			}
			traced = append(traced, record.QuoteLine{Mark: mark, Rest: record.TraceOf(flatten(line[len(mark):]))})
		}
	}
	return traced
}

// nowhere is a quote that no change has. Whether it occurs is then left to the rules for doubt.
const nowhere = "\x00the erased quote\x00"

// restore returns an erased quote, less its white space, from the change's own text.
func (s *Sources) restore(f record.Finding) string {
	views := []*view{s.message}
	for _, file := range slices.Concat(s.files, s.transient) {
		for _, holds := range []string{"+ ", "+", "- ", "-", "+- "} {
			views = append(views, file.view(side{holds: holds, counts: holds}))
		}
		views = append(views, file.view(side{}))
	}
	if path := s.resolve(f.File); path != "" && s.content(path) != nil {
		views = append(views, s.content(path))
	}
	var lines []string
	for _, line := range f.Remains.Lines {
		rest, found := findTrace(line.Rest, views)
		if !found {
			return nowhere
		}
		if line.Mark == "" {
			// A sign at the start of the rest was indented, and is no mark.
			line.Mark = " "
		}
		lines = append(lines, line.Mark+rest)
	}
	return strings.Join(lines, "\n")
}

func findTrace(t record.Trace, views []*view) (string, bool) {
	for _, v := range views {
		if text, found := t.In(v.text.String()); found {
			return text, true
		}
	}
	return "", false
}

// overlapsErased is Overlaps where one quote is erased. It sees only a quote that holds the other whole.
func overlapsErased(a, b record.Finding) bool {
	if a.Remains == nil {
		a, b = b, a
	}
	if b.Remains != nil {
		return a.Remains.Quote == b.Remains.Quote
	}
	_, found := a.Remains.Quote.In(patch.Squeeze(b.Quote))
	return found
}
