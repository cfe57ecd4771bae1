package facts

import (
	"context"
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// glanceSize is the largest file that is read to rule a candidate out.
const glanceSize = 1 << 20

// fewCandidates cost less to compare with a stretch than its patch costs to make.
const fewCandidates = 8

// otherWork reports whether a file that both spans edit proves that no replay of the stored one gives the change
// now. That spares a git process for each candidate in the file's history. A merge invents no line, so one that the
// change brings must be in the stored result, and one that it takes away must be in the stored base.
func otherWork(ctx context.Context, store *git.Store, stored, now record.Span) (bool, error) {
	i := slices.IndexFunc(now.Files, isEdit)
	if i < 0 {
		return false, nil
	}
	f := now.Files[i]
	storedFile, _ := fileAt(stored.Files, f.Path)
	if !isEdit(storedFile) {
		return false, nil
	}
	is, err := glance(ctx, store, f)
	if err != nil {
		return false, err
	}
	if is == nil {
		return false, nil
	}
	was, err := glance(ctx, store, storedFile)
	if err != nil {
		return false, err
	}
	if was == nil {
		return false, nil
	}
	invented := ownLines(is.after, is.before+"\n"+was.after)
	lost := ownLines(is.before, is.after+"\n"+was.before)
	return len(invented)+len(lost) > 0, nil
}

func isEdit(f record.File) bool {
	plain := func(v record.Version) bool { return v.Mode == git.ModeFile || v.Mode == git.ModeExecutable }
	return plain(f.Old) && plain(f.New)
}

// ownLines returns the lines of a text that another lacks, white space aside.
func ownLines(text, other string) []string {
	known := map[string]bool{}
	for line := range strings.Lines(other) {
		known[patch.Squeeze(line)] = true
	}
	var own []string
	for line := range strings.Lines(text) {
		squeezed := patch.Squeeze(line)
		if !known[squeezed] {
			own = append(own, squeezed)
		}
	}
	return own
}

// strangers returns a test that needs no git, for the candidates that cannot cover the change: they have none of
// its lines, and surely lack one that it brings to a file or takes away, rather than moves.
func (c *Change) strangers(ctx context.Context, store *git.Store) (func(*record.Candidate) bool, error) {
	lines, err := c.Lines(ctx, false)
	if err != nil {
		return nil, err
	}
	own, err := c.unmovedLines(ctx, store, lines)
	if err != nil {
		return nil, err
	}
	return func(other *record.Candidate) bool {
		s := other.Sketch
		// A follow-up's sketch is of the whole change, and not of its own span.
		if len(own) == 0 || len(s) == 0 || other.FullSpan != nil {
			return false
		}
		// A full sketch says nothing of higher hashes.
		wouldShow := len(s) < sketchSize || own[0] < s[len(s)-1]
		return wouldShow && lines.shared(s) == 0
	}, nil
}

// unmovedLines returns those of the change's lines that only one side of its first edited file has.
func (c *Change) unmovedLines(ctx context.Context, store *git.Store, lines Lines) (Lines, error) {
	i := slices.IndexFunc(c.Files, isEdit)
	if i < 0 {
		return nil, nil
	}
	file, err := glance(ctx, store, c.Files[i])
	if err != nil {
		return nil, err
	}
	if file == nil {
		return nil, nil
	}
	var own Lines
	add := func(mark byte, text, other string) {
		for _, line := range ownLines(text, other) {
			hash := hashLine("", mark, line)
			if _, shown := slices.BinarySearch(lines, hash); shown {
				own = append(own, hash)
			}
		}
	}
	add('-', file.before, file.after)
	add('+', file.after, file.before)
	slices.Sort(own)
	return own, nil
}

// sides is a file's content before and after an edit.
type sides struct{ before, after string }

// glance returns both sides of an edited file, or nil if one is large.
func glance(ctx context.Context, store *git.Store, f record.File) (*sides, error) {
	before, size, err := store.Blob(ctx, f.Old.ID, glanceSize)
	if err != nil {
		return nil, err
	}
	if size > glanceSize {
		return nil, nil
	}
	after, size, err := store.Blob(ctx, f.New.ID, glanceSize)
	if err != nil {
		return nil, err
	}
	if size > glanceSize {
		return nil, nil
	}
	return &sides{before: before, after: after}, nil
}
