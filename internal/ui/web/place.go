package web

import (
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

// place puts a finding under the line at which its quote starts, or else above its file or above
// all files. It reports whether it found the line.
func (d *diff) place(n *note) bool {
	named := slices.DeleteFunc(slices.Clone(d.Files), func(f *file) bool { return f.Path != n.File })
	searched := named
	// For the gate, moving code or renaming its file repairs nothing.
	if n.State.Stands() && (n.Place == record.InAdded || n.Place == record.InRemoved) {
		searched = slices.Concat(named, d.Files)
	}
	for _, f := range searched {
		if found, i := f.rowOf(n.Finding); i >= 0 {
			n.File, n.Line = found.File, found.Line
			f.Rows[i].Notes = append(f.Rows[i].Notes, n)
			f.Marks = append(f.Marks, n.ID)
			return true
		}
	}
	if len(named) > 0 {
		named[0].Notes = append(named[0].Notes, n)
	} else {
		d.Loose = append(d.Loose, n)
	}
	return false
}

// rowOf looks for the quote as the gate does, since lines move between rounds. The row is -1 unless
// the quote is found in the kind of place that the reviewer meant.
func (f *file) rowOf(was record.Finding) (record.Finding, int) {
	now, ok := review.Ground(was, &f.text)
	// Lines that the change leaves alone are mostly not in the patch, though lines that look the same can be.
	if was.Place == record.InFile {
		ok = ok && now.Line == was.Line && now.Place != record.InRemoved && now.Place != record.InHistory
	} else {
		ok = ok && now.Place == was.Place
	}
	if !ok || now.Line == 0 {
		return was, -1
	}
	f.lay()
	quote := patch.Squeeze(was.Quote)
	first, _, _ := strings.Cut(strings.TrimSpace(was.Quote), "\n")
	return now, slices.IndexFunc(f.Rows, func(r row) bool {
		added, removed := r.line.New == now.Line, r.line.Op == '-' && r.line.Old == now.Line
		switch was.Place {
		case record.InAdded, record.InFile:
			return added
		case record.InRemoved:
			return removed
		}
		// The number can be of either side.
		text := patch.Squeeze(r.Text)
		return (added || removed) && text != "" && (strings.Contains(quote, text) || strings.Contains(text, patch.Squeeze(first)))
	})
}
