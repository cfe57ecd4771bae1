package coverage

import (
	"context"
	"path"
	"slices"
	"strings"

	"seconder/internal/git"
	"seconder/internal/record"
)

// Opaque returns the files that no reviewer can be shown, other than deleted ones and plain images
// and fonts. A submodule is shown as its commit id, which is all that the change holds of it.
func (c *Change) Opaque(ctx context.Context) ([]record.Path, error) {
	text, err := c.Text(ctx)
	if err != nil {
		return nil, err
	}
	binary := map[string]bool{}
	for _, f := range slices.Concat(text.Files, text.Passing) {
		binary[f.Path] = binary[f.Path] || f.Binary
	}
	var opaque []record.Path
	for _, f := range slices.Concat(c.Files, c.Passing) {
		if !binary[string(f.Path)] || f.New.ID == "" {
			continue
		}
		start := ""
		if f.New.Mode == git.ModeFile {
			if start, _, err = c.store.Blob(ctx, f.New.ID, 16); err != nil {
				return nil, err
			}
		}
		if !isMedia(string(f.Path), start) {
			opaque = append(opaque, f.Path)
		}
	}
	return slices.Compact(opaque), nil
}

// isMedia wants the name as well as the content, since a script can begin with an image's bytes.
func isMedia(name, start string) bool {
	names := strings.Fields(".png .apng .jpg .jpeg .gif .webp .avif .heic .ico .icns .bmp .tif .tiff .ttf .ttc .otf .woff .woff2")
	marks := []string{"\x89PNG\r\n\x1a\n", "\xff\xd8\xff", "GIF87a", "GIF89a", "\x00\x00\x01\x00", "icns", "BM", "II*\x00", "MM\x00*",
		"\x00\x01\x00\x00", "OTTO", "ttcf", "wOFF", "wOF2"}
	boxed := len(start) >= 12 && ((start[:4] == "RIFF" && start[8:12] == "WEBP") || start[4:12] == "ftypavif" || start[4:12] == "ftypheic")
	return slices.Contains(names, strings.ToLower(path.Ext(name))) &&
		(boxed || slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(start, mark) }))
}
