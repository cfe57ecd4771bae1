package facts

import (
	"context"
	"slices"
	"strings"

	"seconder/internal/core/content"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// Opaque returns the files that no reviewer can be shown, other than deleted ones, images, fonts and binary lock files.
// A submodule is shown as its commit id, which is all that the change holds of it.
func (c *Change) Opaque(ctx context.Context) ([]record.Path, error) {
	text, err := c.Text(ctx)
	if err != nil {
		return nil, err
	}
	binary := map[record.Path]bool{}
	pointing := map[record.Path]bool{}
	for _, f := range slices.Concat(text.Files, text.Transient) {
		path := record.Path(f.Path)
		binary[path] = binary[path] || f.Binary
		// Whichever line of an LFS pointer changes, the patch has this line in it.
		pointing[path] = pointing[path] || strings.Contains(f.Text, "oid sha256:")
	}
	var opaque []record.Path
	for _, f := range slices.Concat(c.Files, c.Transient, c.between) {
		if f.New.ID == "" || f.New.Mode == git.ModeSubmodule || (!binary[f.Path] && !pointing[f.Path]) {
			continue
		}
		unseen, err := c.isUnseen(ctx, f, binary[f.Path])
		if err != nil {
			return nil, err
		}
		if unseen {
			opaque = append(opaque, f.Path)
		}
	}
	slices.Sort(opaque)
	return slices.Compact(opaque), nil
}

// isUnseen judges one version of a file. A binary patch hides a text that replaces binary content, too.
func (c *Change) isUnseen(ctx context.Context, f record.File, binary bool) (bool, error) {
	name := string(f.Path)
	mayBeMedia := f.New.Mode == git.ModeFile && content.HasMediaName(name)
	limit := int64(content.LargestPointer + 1)
	if mayBeMedia {
		limit = content.LargestMedia
	}
	data, size, err := c.store.Blob(ctx, f.New.ID, limit)
	if err != nil {
		return false, err
	}
	if sum := content.Pointer(data); sum != "" {
		return !mayBeMedia || !content.IsMedia(c.store.LFSObject(sum, limit)), nil
	}
	if !binary || content.IsBinaryLock(name, data, f.New.Mode != git.ModeFile) {
		return false, nil
	}
	return !mayBeMedia || size > limit || !content.IsMedia([]byte(data)), nil
}
