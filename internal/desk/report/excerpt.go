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
	const (
		around  = 2       // lines before and after the quote
		longest = 8       // further lines of the quote
		largest = 4 << 20 // bytes of the file
	)
	atLine := f.Place == record.InAdded || f.Place == record.InRemoved || f.Place == record.InFile
	if !atLine || f.Line < 1 || f.NearSecret {
		return nil
	}
	found, err := r.Ledger.Latest(ctx, 1, ledger.IDKey(candidate))
	if err != nil {
		return nil
	}
	c := record.Last[*record.Candidate](found)
	if c == nil || c.Forgotten != nil {
		return nil
	}
	tree := c.Tree
	if f.Place == record.InRemoved {
		tree = c.BaseTree
	}
	file, err := r.Store.Lookup(ctx, tree, f.File)
	if err != nil {
		return nil
	}
	if file.ID == "" {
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
		number++
		if number >= f.Line-around && number <= last+around {
			quoted := number >= f.Line && number <= last
			lines = append(lines, Line{Number: number, Text: strings.TrimRight(text, "\r\n"), Quoted: quoted})
		}
	}
	return lines
}
