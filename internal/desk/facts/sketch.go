package facts

import (
	"context"
	"hash/crc32"
	"slices"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// sketchSize samples enough lines to tell "most of them" to within about a tenth.
const sketchSize = 64

// Lines is the hashes of a change's added and removed lines, in order. The hash is a stored format.
type Lines []uint32

// Lines hashes the changed lines, white space aside. With byPath, the same line in another file
// is another line.
func (c *Change) Lines(ctx context.Context, byPath bool) (Lines, error) {
	if known, ok := c.lines[byPath]; ok {
		return known, nil
	}
	// Brackets and "else" are in every change.
	lines, err := c.hashLines(ctx, byPath, func(_, line string) bool { return byPath || len(patch.Squeeze(line)) > 4 })
	if err != nil {
		return nil, err
	}
	c.lines[byPath] = lines
	return lines, nil
}

func (c *Change) hashLines(ctx context.Context, byPath bool, keep func(path, line string) bool) (Lines, error) {
	text, err := c.Text(ctx)
	if err != nil {
		return nil, err
	}
	var lines Lines
	for _, f := range text.Files {
		salt := ""
		if byPath {
			salt = f.Path
		}
		for mark, line := range f.Changed() {
			squeezed := patch.Squeeze(line)
			if squeezed != "" && keep(f.Path, line) {
				lines = append(lines, hashLine(salt, mark, squeezed))
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

func hashLine(salt string, mark byte, squeezed string) uint32 {
	return crc32.ChecksumIEEE([]byte(salt + string(rune(mark)) + squeezed))
}

// Sketch returns the sample that is stored.
func (l Lines) Sketch() record.Sketch { return record.Sketch(l[:min(len(l), sketchSize)]) }

// HasMostOf reports whether more than half of the sampled lines are among these.
func (l Lines) HasMostOf(s record.Sketch) bool { return 2*l.shared(s) > len(s) }

func (l Lines) shared(s record.Sketch) int {
	shared := 0
	for _, hash := range s {
		if _, ok := slices.BinarySearch(l, hash); ok {
			shared++
		}
	}
	return shared
}
