package review

import (
	"cmp"
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// flatten gives text the form in which quotes are compared: no white space, and the same whether
// or not a prompt has escaped it.
func flatten(text string) string {
	text = patch.Squeeze(patch.Escape(text))
	if !strings.Contains(text, `\`) {
		return text
	}
	for _, space := range []string{`\x0b`, `\x0c`, `\x0d`, `\u0085`, `\u2028`, `\u2029`} {
		text = strings.ReplaceAll(text, space, "")
	}
	// Some agents are sent "\@", as they would take "@name" for a file to attach.
	return strings.ReplaceAll(text, `\@`, "@")
}

// reading is one way to take a quote.
type reading struct {
	flat string
	// plus and minus tell which of the patch's marks were taken off the lines.
	plus, minus bool
	// marked is flat with those marks left on.
	marked string
}

// readings returns the quote as written and, where that differs, without a patch's marks and
// headers. Both are needed, since code can start with "-" too. A blank quote has none.
func readings(quote string) []reading {
	written := reading{flat: flatten(quote)}
	if written.flat == "" {
		return nil
	}
	var bare reading
	var text, marked strings.Builder
	for line := range strings.Lines(quote) {
		if isHeader(line) {
			continue
		}
		marked.WriteString(line)
		switch line[0] {
		case '+':
			bare.plus = true
			line = line[1:]
		case '-':
			bare.minus = true
			line = line[1:]
		}
		text.WriteString(line)
	}
	bare.marked = flatten(marked.String())
	bare.flat = flatten(text.String())
	if bare.flat == "" || bare.flat == written.flat {
		return []reading{written}
	}
	return []reading{written, bare}
}

// isHeader reports whether a line of a quote is one of a patch's own, and no code.
func isHeader(line string) bool {
	starts := []string{"diff --git ", "@@ -", "--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null", `\ No newline`}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) })
}

// Repeats reports whether two findings are one objection: as grave, and with the same quote in the same file.
func Repeats(a, b record.Finding) bool {
	return a.File == b.File && a.Severity == b.Severity && QuoteTrace(a) == QuoteTrace(b)
}

// Overlaps reports whether two grounded findings quote some of the same text in the same file,
// whatever their lines: one quote holds the other, or ends as the other starts.
func Overlaps(a, b record.Finding) bool {
	if a.File != b.File {
		return false
	}
	if a.Remains != nil || b.Remains != nil {
		return overlapsErased(a, b)
	}
	for _, x := range readings(a.Quote) {
		for _, y := range readings(b.Quote) {
			if runsInto(x.flat, y.flat) || runsInto(y.flat, x.flat) {
				return true
			}
		}
	}
	return false
}

// runsInto reports whether a holds b, or ends with more of b's start than a brace or a keyword.
func runsInto(a, b string) bool {
	if strings.Contains(a, b) {
		return true
	}
	// Knuth, Morris and Pratt's table: the longest start of text that also ends at each byte.
	text := b + "\n" + a
	border := make([]int, len(text))
	for i := 1; i < len(text); i++ {
		n := border[i-1]
		for n > 0 && text[i] != text[n] {
			n = border[n-1]
		}
		if text[i] == text[n] {
			n++
		}
		border[i] = n
	}
	enough := min(12, max(3, min(len(a), len(b))/2))
	return border[len(text)-1] >= enough
}

// Gravest returns a copy with the blocking findings that stand first, then the notes that stand,
// then the rest. Equals keep their order.
func Gravest(findings []record.FindingStatus) []record.FindingStatus {
	rank := func(f record.FindingStatus) int {
		switch {
		case !f.State.Stands():
			return 2
		case f.Severity == record.Note:
			return 1
		}
		return 0
	}
	sorted := slices.Clone(findings)
	slices.SortStableFunc(sorted, func(a, b record.FindingStatus) int { return cmp.Compare(rank(a), rank(b)) })
	return sorted
}
