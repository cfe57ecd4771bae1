package facts

import (
	"context"
	"errors"
	"slices"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/sys/git"
)

// Text is a change's patch, file by file.
type Text struct {
	Files []patch.File
	// Transient shows what the commits bring and the net change does not: versions of other files, and lines of the changed ones.
	Transient []patch.File
}

// filesOf returns the patch between two trees. The patch and the trees must name the same paths,
// or a file could change without being shown.
func filesOf(ctx context.Context, store *git.Store, from, to string) ([]patch.File, error) {
	changed, err := store.Files(ctx, from, to)
	if err != nil {
		return nil, err
	}
	text, err := store.Patch(ctx, from, to)
	if err != nil {
		return nil, err
	}
	files, err := patch.Split(text)
	if err != nil {
		return nil, err
	}
	if !namesJust(files, changed) {
		return nil, errors.New("git's patch and the change's trees name different files; check the repository with git fsck")
	}
	return files, nil
}

// namesJust reports whether a patch has exactly the changed paths.
func namesJust(files []patch.File, changed []record.File) bool {
	shown := make([]string, len(files))
	for i, f := range files {
		shown[i] = f.Path
	}
	slices.Sort(shown)
	return slices.Equal(shown, record.Paths(changed))
}

// Text returns what a reviewer can be shown of the change.
func (c *Change) Text(ctx context.Context) (*Text, error) {
	if c.text != nil {
		return c.text, nil
	}
	files, err := filesOf(ctx, c.store, c.BaseTree, c.Tree)
	if err != nil {
		return nil, err
	}
	transient, err := c.transientText(ctx)
	if err != nil {
		return nil, err
	}
	fleeting, err := c.fleetingText(ctx, files)
	if err != nil {
		return nil, err
	}
	c.text = &Text{Files: files, Transient: append(transient, fleeting...)}
	return c.text, nil
}

// transientText returns a patch for each transient version, from the first commit that has it.
func (c *Change) transientText(ctx context.Context) ([]patch.File, error) {
	var shown []patch.File
	left := slices.Clone(c.Transient)
	for _, commit := range c.Commits {
		here := map[string]bool{}
		var later []record.File
		for _, f := range left {
			at, err := c.store.Lookup(ctx, commit.Tree, string(f.Path))
			if err != nil {
				return nil, err
			}
			if at == f.New {
				here[string(f.Path)] = true
			} else {
				later = append(later, f)
			}
		}
		left = later
		if len(here) == 0 {
			continue
		}
		files, err := filesOf(ctx, c.store, c.BaseTree, commit.Tree)
		if err != nil {
			return nil, err
		}
		shown = append(shown, slices.DeleteFunc(files, func(f patch.File) bool { return !here[f.Path] })...)
	}
	if len(left) > 0 {
		return nil, errors.New("cannot find the commit that brought " + string(left[0].Path) + "; squash the commits and try again")
	}
	return shown, nil
}

// Canonical returns the patch that git apply accepts, and its id. A change with no net patch is
// named by its tree.
func (c *Change) Canonical(ctx context.Context) (text, id string, err error) {
	text, await, err := c.canonical(ctx)
	if err != nil {
		return "", "", err
	}
	id, err = await()
	return text, id, err
}

// canonical is Canonical with a function that waits for the id.
func (c *Change) canonical(ctx context.Context) (text string, id func() (string, error), err error) {
	shown, err := c.Text(ctx)
	if err != nil {
		return "", nil, err
	}
	if len(c.Files) == 0 {
		return "", func() (string, error) { return c.Tree, nil }, nil
	}
	diff := c.store.Patch
	if hasBinary(shown.Files) {
		diff = c.store.BinaryPatch
	}
	if text, err = diff(ctx, c.BaseTree, c.Tree); err != nil {
		return "", nil, err
	}
	return text, c.store.PatchID(ctx, text), nil
}

func hasBinary(files []patch.File) bool {
	return slices.ContainsFunc(files, func(f patch.File) bool { return f.Binary })
}

// Sources returns where the change's findings may quote from. A file that cannot be read gives
// nothing to quote, and its error is left in failed.
func (c *Change) Sources(ctx context.Context, message string, failed *error) (*review.Sources, error) {
	text, err := c.Text(ctx)
	if err != nil {
		return nil, err
	}
	read := func(path string) (string, bool) {
		at, err := c.store.Lookup(ctx, c.Tree, path)
		if err != nil {
			*failed = errors.Join(*failed, err)
			return "", false
		}
		if !hasContent(at) {
			return "", false
		}
		content, _, err := c.store.Blob(ctx, at.ID, git.MaxPatch)
		*failed = errors.Join(*failed, err)
		return content, err == nil
	}
	return &review.Sources{Files: text.Files, Transient: text.Transient, Message: message, Read: read}, nil
}

// hasContent reports whether a version is a blob: a file or a link.
func hasContent(v record.Version) bool {
	return v.ID != "" && v.Mode != git.ModeFolder && v.Mode != git.ModeSubmodule
}
