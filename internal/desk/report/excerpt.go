package report

import (
	"context"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// Line is a line of code near a finding.
type Line struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
	Quoted bool   `json:"quoted"`
}

// Excerpt returns the code around a finding as its reviewer saw it, or nothing where the quote is
// not at a line of a file.
func (r Reader) Excerpt(ctx context.Context, candidate string, f record.Finding) []Line {
	const around, longest, largest = 2, 8, 4 << 20
	found, _ := r.Ledger.Latest(ctx, 1, ledger.IDKey(candidate))
	c := record.Last[*record.Candidate](found)
	if c == nil || c.Forgotten != nil || f.NearSecret || f.Line < 1 || (f.Place != record.InAdded && f.Place != record.InRemoved && f.Place != record.InFile) {
		return nil
	}
	tree := c.Tree
	if f.Place == record.InRemoved {
		tree = c.BaseTree
	}
	file, err := r.Store.Lookup(ctx, tree, f.File)
	if err != nil || file.ID == "" {
		return nil
	}
	content, _, err := r.Store.Blob(ctx, file.ID, largest)
	if err != nil {
		return nil
	}
	last := f.Line + min(longest, strings.Count(strings.TrimSpace(f.Quote), "\n"))
	var lines []Line
	number := 0
	for text := range strings.Lines(content) {
		if number++; number >= f.Line-around && number <= last+around {
			lines = append(lines, Line{number, strings.TrimRight(text, "\r\n"), number >= f.Line && number <= last})
		}
	}
	return lines
}
