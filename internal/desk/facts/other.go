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
	was, _ := fileAt(stored.Files, f.Path)
	if !isEdit(was) {
		return false, nil
	}
	texts, err := glance(ctx, store, f.Old.ID, f.New.ID, was.Old.ID, was.New.ID)
	if texts == nil {
		return false, err
	}
	return len(ownLines(texts[1], texts[0]+"\n"+texts[3]))+len(ownLines(texts[0], texts[1]+"\n"+texts[2])) > 0, nil
}

func isEdit(f record.File) bool {
	plain := func(v record.Version) bool { return v.Mode == git.ModeFile || v.Mode == git.ModeExecutable }
	return plain(f.Old) && plain(f.New)
}

// ownLines returns the lines of a text that another lacks, white space aside.
func ownLines(text, other string) (own []string) {
	known := map[string]bool{}
	for line := range strings.Lines(other) {
		known[patch.Squeeze(line)] = true
	}
	for line := range strings.Lines(text) {
		if line = patch.Squeeze(line); !known[line] {
			own = append(own, line)
		}
	}
	return own
}

// strangers returns a test that needs no git, for the candidates that cannot cover the change: they have none of
// its lines, and surely lack one that it brings to a file or takes away, rather than moves.
func (c *Change) strangers(ctx context.Context, store *git.Store) (func(*record.Candidate) bool, error) {
	lines, err := c.Lines(ctx, false)
	var own Lines
	if i := slices.IndexFunc(c.Files, isEdit); i >= 0 && err == nil {
		var texts []string
		if texts, err = glance(ctx, store, c.Files[i].Old.ID, c.Files[i].New.ID); texts != nil {
			for side, mark := range []byte{'-', '+'} {
				for _, line := range ownLines(texts[side], texts[1-side]) {
					if _, shown := slices.BinarySearch(lines, hashLine("", mark, line)); shown {
						own = append(own, hashLine("", mark, line))
					}
				}
			}
		}
	}
	slices.Sort(own)
	return func(other *record.Candidate) bool {
		// A follow-up's sketch is not of its own span, and a full one says nothing of higher hashes.
		s := other.Sketch
		return len(own) > 0 && len(s) > 0 && other.FullSpan == nil && lines.shared(s) == 0 && (len(s) < sketchSize || own[0] < s[len(s)-1])
	}, err
}

// glance returns the blobs' contents, or nil if one is large.
func glance(ctx context.Context, store *git.Store, ids ...string) (texts []string, err error) {
	for _, id := range ids {
		text, size, err := store.Blob(ctx, id, glanceSize)
		if err != nil || size > glanceSize {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}
