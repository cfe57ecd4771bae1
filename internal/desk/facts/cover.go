package facts

import (
	"context"
	"errors"
	"path"
	"slices"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// covers reports whether the change now is the one that was stored: the trees are equal, or
// replaying the stored one on the new base gives exactly the new tree, with the same hunk headings
// and no new path. What only passes through the commits is not compared.
func covers(ctx context.Context, store *git.Store, stored, now record.Span) (bool, error) {
	if stored.BaseTree == now.BaseTree && stored.Tree == now.Tree {
		return true, nil
	}
	if len(now.Files) == 0 || len(now.Files) > len(stored.Files) {
		return false, nil
	}
	for _, f := range now.Files {
		if was, ok := fileAt(stored.Files, f.Path); !ok || (was.Old == f.Old && was.New != f.New) {
			return false, nil
		}
	}
	same, err := replays(ctx, store, stored, now)
	if errors.Is(err, git.ErrMissing) {
		return false, nil
	}
	return same, err
}

func replays(ctx context.Context, store *git.Store, stored, now record.Span) (bool, error) {
	for _, id := range []string{stored.Base, stored.Head} {
		if _, err := store.Commit(ctx, id); err != nil {
			return false, err
		}
	}
	if slices.Equal(stored.Files, now.Files) {
		if moved, err := folderMoved(ctx, store, stored, now); err != nil || !moved {
			return err == nil, err
		}
	}
	if other, err := otherWork(ctx, store, stored, now); other || err != nil {
		return false, err
	}
	tree, err := store.Replay(ctx, stored.BaseTree, stored.Tree, now.BaseTree)
	if err != nil || tree != now.Tree {
		return false, err
	}
	before, err := filesOf(ctx, store, stored.BaseTree, stored.Tree)
	if err != nil {
		return false, err
	}
	after, err := filesOf(ctx, store, now.BaseTree, now.Tree)
	if err != nil {
		return false, err
	}
	reviewed := map[string]patch.File{}
	for _, f := range before {
		reviewed[f.Path] = f
	}
	return !slices.ContainsFunc(after, func(f patch.File) bool { return !isSubsequence(headings(f), headings(reviewed[f.Path])) }), nil
}

// folderMoved reports whether a file is added to a folder that the new base has lost, where a
// replay would follow the folder's new name.
func folderMoved(ctx context.Context, store *git.Store, stored, now record.Span) (bool, error) {
	for _, f := range now.Files {
		for folder := path.Dir(string(f.Path)); f.Old.ID == "" && folder != "."; folder = path.Dir(folder) {
			is, err := store.Lookup(ctx, now.BaseTree, folder)
			if err != nil || is.ID != "" {
				if err != nil {
					return false, err
				}
				break
			}
			if was, err := store.Lookup(ctx, stored.BaseTree, folder); err != nil || was.ID != "" {
				return true, err
			}
		}
	}
	return false, nil
}

// headings names where a file's edits are. Neighbouring hunks split and join as their context moves.
func headings(f patch.File) []string {
	var names []string
	for _, h := range f.Hunks() {
		names = append(names, h.Heading)
	}
	return slices.Compact(names)
}

// isSubsequence allows for hunks that the new base already holds.
func isSubsequence(some, all []string) bool {
	for _, name := range all {
		if len(some) > 0 && some[0] == name {
			some = some[1:]
		}
	}
	return len(some) == 0
}

// compare reports whether a stored span has the same effect as the change now, and whether what
// passes through the commits now was shown with it too. Commits that cancel out have only the latter to go by.
func compare(ctx context.Context, stored record.Span, change *Change) (same, shown bool, err error) {
	store, now := change.store, change.Span
	if same, err = covers(ctx, store, stored, now); err != nil {
		return false, false, err
	}
	if cancelled := len(stored.Files)+len(now.Files) == 0 && len(now.Transient) > 0; !same && !cancelled {
		return false, false, nil
	}
	for _, f := range now.Transient {
		if shown, err = showed(ctx, store, stored, now, f); err != nil || !shown {
			return same, false, err
		}
	}
	if now.TooLarge != "" {
		return true, stored.TooLarge != "", nil
	}
	shown, err = showedFleeting(ctx, stored, change)
	return true, shown, err
}

// showed reports whether a passing version is one of the stored span's, or the replay of one.
func showed(ctx context.Context, store *git.Store, stored, now record.Span, f record.File) (bool, error) {
	var rebased []record.Version
	for _, was := range stored.Transient {
		if was.Path == f.Path && was.New == f.New {
			return true, nil
		} else if was.Path == f.Path && was.Old != f.Old {
			rebased = append(rebased, was.New)
		}
	}
	if len(rebased) == 0 {
		return false, nil
	}
	for _, id := range []string{stored.Base, stored.Head} {
		if present, err := store.Has(ctx, id); !present {
			return false, err
		}
	}
	commits, err := store.Touching(ctx, stored.Head, []string{string(f.Path)}, stored.Base)
	if err != nil {
		return false, err
	}
	for _, commit := range commits {
		if at, err := store.Lookup(ctx, commit.Tree, string(f.Path)); err != nil {
			return false, err
		} else if !slices.Contains(rebased, at) {
			continue
		}
		tree, err := store.Replay(ctx, stored.BaseTree, commit.Tree, now.BaseTree)
		if err != nil {
			return false, err
		}
		if at, err := store.Lookup(ctx, tree, string(f.Path)); err != nil || at == f.New {
			return err == nil, err
		}
	}
	return false, nil
}
