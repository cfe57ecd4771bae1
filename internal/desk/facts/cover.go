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
		was, reviewed := fileAt(stored.Files, f.Path)
		if !reviewed || (was.Old == f.Old && was.New != f.New) {
			return false, nil
		}
	}
	same, err := replays(ctx, store, stored, now)
	if errors.Is(err, git.ErrMissing) {
		return false, nil
	}
	return same, err
}

// replays reports whether the stored edits, made on the new base, give the change now.
func replays(ctx context.Context, store *git.Store, stored, now record.Span) (bool, error) {
	for _, id := range []string{stored.Base, stored.Head} {
		if _, err := store.Commit(ctx, id); err != nil {
			return false, err
		}
	}
	// The same versions of the same files need no merge, unless git would put a new file elsewhere.
	if slices.Equal(stored.Files, now.Files) {
		moved, err := folderMoved(ctx, store, stored, now)
		if err != nil {
			return false, err
		}
		if !moved {
			return true, nil
		}
	}
	other, err := otherWork(ctx, store, stored, now)
	if err != nil {
		return false, err
	}
	if other {
		return false, nil
	}
	tree, err := store.Replay(ctx, stored.BaseTree, stored.Tree, now.BaseTree)
	if err != nil {
		return false, err
	}
	if tree != now.Tree {
		return false, nil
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
	// A clean merge can put an edit into another function than the one in which it was reviewed.
	for _, f := range after {
		if !isSubsequence(headings(f), headings(reviewed[f.Path])) {
			return false, nil
		}
	}
	return true, nil
}

// folderMoved reports whether a file is added to a folder that the new base has lost, where a
// replay would follow the folder's new name.
func folderMoved(ctx context.Context, store *git.Store, stored, now record.Span) (bool, error) {
	for _, f := range now.Files {
		if f.Old.ID != "" {
			continue
		}
		for folder := path.Dir(string(f.Path)); folder != "."; folder = path.Dir(folder) {
			is, err := store.Lookup(ctx, now.BaseTree, folder)
			if err != nil {
				return false, err
			}
			if is.ID != "" {
				break
			}
			was, err := store.Lookup(ctx, stored.BaseTree, folder)
			if err != nil {
				return false, err
			}
			if was.ID != "" {
				return true, nil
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

// isSubsequence reports whether all has each of some, in order. It may have more, since the new base
// can hold some of the hunks already.
func isSubsequence(some, all []string) bool {
	for _, name := range all {
		if len(some) > 0 && some[0] == name {
			some = some[1:]
		}
	}
	return len(some) == 0
}

// compare reports whether a stored span has the same effect as the change now, and whether it also
// showed all that passes through the commits now. Commits that cancel out have only the latter to go by.
func compare(ctx context.Context, stored record.Span, change *Change) (same, shown bool, err error) {
	store, now := change.store, change.Span
	same, err = covers(ctx, store, stored, now)
	if err != nil {
		return false, false, err
	}
	cancelled := len(stored.Files)+len(now.Files) == 0 && len(now.Transient) > 0
	if !same && !cancelled {
		return false, false, nil
	}
	for _, f := range now.Transient {
		shown, err = showed(ctx, store, stored, now, f)
		if err != nil {
			return same, false, err
		}
		if !shown {
			return same, false, nil
		}
	}
	if now.TooLarge != "" {
		return true, stored.TooLarge != "", nil
	}
	shown, err = showedFleeting(ctx, stored, change)
	return true, shown, err
}

// showed reports whether the stored span had a transient version of a file, or one that replays to it.
func showed(ctx context.Context, store *git.Store, stored, now record.Span, f record.File) (bool, error) {
	var rebased []record.Version
	for _, was := range stored.Transient {
		if was.Path != f.Path {
			continue
		}
		if was.New == f.New {
			return true, nil
		}
		if was.Old != f.Old {
			rebased = append(rebased, was.New)
		}
	}
	if len(rebased) == 0 {
		return false, nil
	}
	present, err := hasAll(ctx, store, stored.Base, stored.Head)
	if err != nil {
		return false, err
	}
	if !present {
		return false, nil
	}
	commits, err := store.Touching(ctx, stored.Head, []string{string(f.Path)}, stored.Base)
	if err != nil {
		return false, err
	}
	for _, commit := range commits {
		brought, err := store.Lookup(ctx, commit.Tree, string(f.Path))
		if err != nil {
			return false, err
		}
		if !slices.Contains(rebased, brought) {
			continue
		}
		tree, err := store.Replay(ctx, stored.BaseTree, commit.Tree, now.BaseTree)
		if err != nil {
			return false, err
		}
		at, err := store.Lookup(ctx, tree, string(f.Path))
		if err != nil {
			return false, err
		}
		if at == f.New {
			return true, nil
		}
	}
	return false, nil
}

// hasAll reports whether git still has each of some commits.
func hasAll(ctx context.Context, store *git.Store, ids ...string) (bool, error) {
	for _, id := range ids {
		present, err := store.Has(ctx, id)
		if err != nil {
			return false, err
		}
		if !present {
			return false, nil
		}
	}
	return true, nil
}
