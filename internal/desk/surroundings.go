package desk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/sys/git"
)

const (
	// surroundingsRoom is what one part's surrounding code may add to a prompt.
	surroundingsRoom = 60_000
	// leastShare keeps a part with many files from giving each too little to use.
	leastShare = 3000
	// surroundingsDepth is how far into a file the surrounding code is looked for.
	surroundingsDepth = 2 << 20
)

// edited is a file of a part that has content both before and after the change.
type edited struct {
	review.File
	blob string
	size int64
}

// surroundings returns the code around a part's hunks, for a reviewer that cannot open files.
// Small files go first, so that larger ones get the room that they leave.
func (d *Desk) surroundings(
	ctx context.Context, rules policy.Policy, c *record.Candidate, part review.Part,
) ([]review.Excerpt, error) {
	files, err := d.editedIn(ctx, rules, c, part)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b edited) int { return cmp.Compare(a.size, b.size) })
	var excerpts []review.Excerpt
	left := surroundingsRoom
	for i, file := range files {
		if left < leastShare {
			break
		}
		content, size, err := d.store.Blob(ctx, file.blob, surroundingsDepth)
		if err != nil {
			return nil, err
		}
		if size > surroundingsDepth {
			content = content[:strings.LastIndexByte(content, '\n')+1]
		}
		share := max(left/(len(files)-i), leastShare)
		for _, e := range review.Surround(file.File, content, share) {
			excerpts = append(excerpts, e)
			left -= e.Size()
		}
	}
	slices.SortStableFunc(excerpts, func(a, b review.Excerpt) int { return strings.Compare(a.Path, b.Path) })
	return excerpts, nil
}

func (d *Desk) editedIn(ctx context.Context, rules policy.Policy, c *record.Candidate, part review.Part) ([]edited, error) {
	blobs := map[string]string{}
	for _, f := range c.Files {
		if f.Old.ID != "" && (f.New.Mode == git.ModeFile || f.New.Mode == git.ModeExecutable) {
			blobs[string(f.Path)] = f.New.ID
		}
	}
	var files []edited
	for _, f := range part.Files {
		if blob := blobs[f.Path]; blob != "" && !f.Transient && !rules.IsGenerated(f.Path) {
			_, size, err := d.store.Blob(ctx, blob, 0)
			if err != nil {
				return nil, err
			}
			files = append(files, edited{File: f, blob: blob, size: size})
		}
	}
	return files, nil
}
