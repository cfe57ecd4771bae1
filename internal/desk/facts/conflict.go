package facts

import (
	"context"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// withChoices returns the automatic merge to compare a merge commit with. At a conflict that it cannot
// mark, such as an edit against a deletion, git leaves one side's file. To keep that file is a choice, so
// the other side's file is put there and the choice shows.
func withChoices(ctx context.Context, store *git.Store, merged, result, ours, theirs string) (string, error) {
	paths, err := store.Conflicts(ctx, ours, theirs)
	if err != nil {
		return "", err
	}
	ourSide, err := store.Commit(ctx, ours)
	if err != nil {
		return "", err
	}
	theirSide, err := store.Commit(ctx, theirs)
	if err != nil {
		return "", err
	}
	trees := conflictTrees{result: result, merged: merged, ours: ourSide.Tree, theirs: theirSide.Tree}
	others := map[string]record.Version{}
	for _, path := range paths {
		others[path], err = trees.notChosen(ctx, store, path)
		if err != nil {
			return "", err
		}
	}
	return store.Overlay(ctx, merged, others)
}

// conflictTrees are what the author made of a merge, what git made of it, and its two sides.
type conflictTrees struct{ result, merged, ours, theirs string }

// notChosen returns a version of a conflicting path that the author did not keep.
func (t conflictTrees) notChosen(ctx context.Context, store *git.Store, path string) (record.Version, error) {
	chosen, err := store.Lookup(ctx, t.result, path)
	if err != nil {
		return record.Version{}, err
	}
	for _, tree := range []string{t.merged, t.theirs, t.ours} {
		other, err := store.Lookup(ctx, tree, path)
		if err != nil {
			return record.Version{}, err
		}
		if other != chosen {
			return other, nil
		}
	}
	return chosen, nil
}
