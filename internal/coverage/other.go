package coverage

import (
	"context"
	"slices"
	"strings"

	"seconder/internal/git"
	"seconder/internal/record"
)

// glanceSize is the largest file that otherWork reads.
const glanceSize = 1 << 20

// otherWork reports whether a file that both spans edit proves that no replay of the stored one gives the change
// now. That spares a git process for each candidate in the file's history. A merge invents no line, so one that the
// change brings must be in the stored result, and one that it takes away must be in the stored base.
func otherWork(ctx context.Context, store *git.Store, stored, now record.Span) (bool, error) {
	i := slices.IndexFunc(now.Files, isEdit)
	if i < 0 {
		return false, nil
	}
	f := now.Files[i]
	was, _ := fileAt(stored.Files, f.Path)
	if !isEdit(was) {
		return false, nil
	}
	for _, ids := range [][3]string{{f.New.ID, f.Old.ID, was.New.ID}, {f.Old.ID, f.New.ID, was.Old.ID}} {
		var texts [3]string
		for j, id := range ids {
			text, size, err := store.Blob(ctx, id, glanceSize)
			if err != nil || size > glanceSize {
				return false, err
			}
			texts[j] = text
		}
		if hasOwnLine(texts[0], texts[1], texts[2]) {
			return true, nil
		}
	}
	return false, nil
}

func isEdit(f record.File) bool {
	plain := func(v record.Version) bool { return v.Mode == git.ModeFile || v.Mode == git.ModeExecutable }
	return plain(f.Old) && plain(f.New)
}

// hasOwnLine reports whether a text has a line that neither of two others has, line endings aside.
func hasOwnLine(text, one, other string) bool {
	known := map[string]bool{}
	for line := range strings.Lines(one + "\n" + other) {
		known[strings.TrimRight(line, "\r\n")] = true
	}
	for line := range strings.Lines(text) {
		if !known[strings.TrimRight(line, "\r\n")] {
			return true
		}
	}
	return false
}
